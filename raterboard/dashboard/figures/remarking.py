"""What a budget of re-marks reaches."""

import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.report import colours


def yield_curve(curve: pd.DataFrame, budget: int) -> go.Figure:
    figure = go.Figure()
    for column, name, line in (
        ("reached", "The riskiest first", {"color": colours.INK, "width": 3}),
        ("at_random", "Scripts picked at random", {"color": colours.MUTED, "dash": "dash"}),
    ):
        figure.add_scatter(
            x=curve["budget"],
            y=curve[column],
            name=name,
            mode="lines",
            line=line,
            hovertemplate="%{x:,} scripts hold about %{y:,.0f} wrong grades<extra></extra>",
        )
    budget = min(budget, int(curve["budget"].max()))
    figure.add_vline(budget, line={"color": colours.INK, "width": 1}, annotation_text="Your budget")
    shown = curve[curve["budget"] <= max(5 * budget, curve["budget"].max() / 4)]
    figure.update_xaxes(range=[0, shown["budget"].max()])
    figure.update_yaxes(range=[0, 1.1 * shown["reached"].max()])
    return style.finished(figure, 340, x="Scripts re-marked", y="Wrong grades reached")
