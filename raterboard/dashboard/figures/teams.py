"""Two raters' scores of the same essays, against each other. A dot's area shows its count."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.report import colours
from raterboard.report.team_fit import OFF, line_ends

# A picture cannot follow the theme, so these show on light and on dark.
_DOT, _OFF_LINE = "#4C7FC4", "#C77700"


def small_plot(row: "pd.Series[Any]", points: pd.DataFrame, extent: tuple[float, float]) -> str:
    """As SVG, since a browser draws a page of pictures far sooner than one of charts."""
    low, high = extent

    def placed(x: Any, y: Any) -> Any:
        return 5 + 90 * (x - low) / (high - low), 95 - 90 * (y - low) / (high - low)

    radius = np.maximum(3.4 * (points["count"] / max(points["count"].max(), 4)) ** 0.5, 0.7)
    dots = "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{r:.1f}"/>'
        for x, y, r in zip(*placed(points["x"], points["y"]), radius, strict=True)
    )
    (x1, x2), (y1, y2) = placed(*line_ends(row, points))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">'
        f'<path d="M0 0V100H100" fill="none" stroke="{colours.MUTED}" stroke-opacity=".6"/>'
        f'<g fill="{_DOT}" fill-opacity=".55">{dots}</g>'
        f'<path d="M0 100L100 0" stroke="{colours.MUTED}" stroke-width=".8" '
        'stroke-dasharray="3 2"/>'
        f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{_colour(row)}" '
        'stroke-width="1.4"/></svg>'
    )


def large_plot(
    row: "pd.Series[Any]",
    points: pd.DataFrame,
    extent: tuple[float, float],
    title: str,
    is_adjusted: bool,
) -> go.Figure:
    """One team's, or one rater's against all their partners."""
    margin = 0.06 * (extent[1] - extent[0])
    ends = extent[0] - margin, extent[1] + margin
    diameter = 30 if len(points) <= 40 else 20
    figure = go.Figure([style.diagonal(*ends)])
    figure.add_scatter(
        x=points["x"],
        y=points["y"],
        mode="markers",
        marker={
            "size": (diameter * (points["count"] / max(points["count"].max(), 6)) ** 0.5).clip(4),
            "color": _DOT if is_adjusted else colours.MUTED,
            "opacity": 0.6,
        },
        customdata=points["count"],
        hovertemplate="%{x:.2f} and %{y:.2f} points<br>Pairs: %{customdata:,}<extra></extra>",
    )
    if is_adjusted:
        x, y = line_ends(row, points)
        figure.add_scatter(x=x, y=y, mode="lines", line={"color": _colour(row)}, hoverinfo="skip")
    axis = {"range": ends, "showgrid": True, "zeroline": False}
    figure.update_layout(title=title, showlegend=False, xaxis=axis, yaxis=axis)
    if "rater" in row:
        across, up = *style.labels([row["rater"]]), "Partners"
    else:
        across, partner = style.labels([row["rater_1"], row["rater_2"]])
        up = f"Rater {partner}"
    return style.finished(figure, 410, x=f"Rater {across} (points)", y=f"{up} (points)")


def _colour(row: "pd.Series[Any]") -> str:
    return _OFF_LINE if row["team_fit"] == OFF else _DOT
