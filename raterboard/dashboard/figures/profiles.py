"""Charts of one rater against the others who marked the same essays."""

import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.dashboard.figures.raters import share_bars
from raterboard.report import colours


def scale_use(shares: pd.DataFrame) -> go.Figure:
    hover = "Score %{hovertext}: %{y:.1f}%<extra></extra>"
    figure = share_bars(shares, hovertext=shares.index, hovertemplate=hover)
    figure.update_xaxes(**style.ticks(shares.index))
    return style.finished(figure, 320, x="Score (points)", y="Share of marks (%)")


def by_day(table: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    figure.add_scatter(
        x=table["date"],
        y=table["above"],
        mode="markers",
        name="Each day's mean; bigger dots stand for more essays",
        marker={"color": style.INK, "size": 5 + 9 * (table["essays"] / table["essays"].max())},
        customdata=table["essays"],
        hovertemplate="%{x|%d %b}: %{y:+.2f} points, on %{customdata:,} essays<extra></extra>",
        showlegend=True,
    )
    figure.add_hline(0, line={"color": colours.MUTED, "width": 1})
    figure.update_xaxes(tickformat="%d %b")
    if len(table) <= 6:
        figure.update_xaxes(tickvals=table["date"])
    return style.finished(figure, 320, x="Day of marking", y="Above the other marks (points)")
