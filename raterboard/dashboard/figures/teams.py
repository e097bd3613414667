"""Two raters' scores of the same essays, against each other."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from raterboard.core.sitting import Item
from raterboard.dashboard.figures import style
from raterboard.report import colours


def agreement(
    raw: pd.DataFrame, adjusted: pd.DataFrame, item: Item, rater: str, partner: str | None
) -> go.Figure:
    """Equal points are merged, with an area in proportion to their count."""
    figure = make_subplots(cols=2, subplot_titles=("As marked", "Adjusted"), horizontal_spacing=0.1)
    largest = max(raw["count"].max(), adjusted["count"].max(), 4)
    diameter = 40 if len(raw) <= 40 else 22
    for position, (points, colour) in enumerate(((raw, colours.MUTED), (adjusted, style.INK)), 1):
        figure.add_trace(style.diagonal(item.low, item.high), row=1, col=position)
        figure.add_scatter(
            x=points["x"],
            y=points["y"],
            mode="markers",
            marker={
                "size": (diameter * (points["count"] / largest) ** 0.5).clip(lower=4),
                "color": colour,
                "opacity": 0.65,
            },
            customdata=points["count"],
            hovertemplate="%{x:.2f} and %{y:.2f}<br>Pairs: %{customdata:,}<extra></extra>",
            showlegend=False,
            row=1,
            col=position,
        )
    margin = 0.08 * (item.high - item.low)
    axis = {"range": [item.low - margin, item.high + margin], "showgrid": True, "zeroline": False}
    figure.update_xaxes(**axis)
    figure.update_yaxes(**axis)
    across, up = style.labels([rater, partner or ""])
    up = "Partners" if partner is None else f"Rater {up}"
    return style.finished(figure, 480, x=f"Rater {across} (points)", y=f"{up} (points)")
