"""What a budget of re-marks puts right."""

import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.report import colours


def yield_curve(curve: pd.DataFrame, budget: int) -> go.Figure:
    line = go.Scatter(
        x=curve["budget"],
        y=curve["gain"],
        mode="lines",
        line={"color": style.INK, "width": 3},
        hovertemplate="%{x:,} re-marks put right about %{y:,.0f} grades<extra></extra>",
    )
    figure = go.Figure(line)
    figure.add_vline(budget, line={"color": colours.MUTED, "width": 1}, annotation_text="Your list")
    figure.update_yaxes(rangemode="tozero")
    return style.finished(figure, 340, x="Scripts re-marked", y="Grades put right, net")
