"""The Rasch map: examinees, raters and items on one scale."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from raterboard.dashboard.figures import style
from raterboard.report import colours
from raterboard.report.raters import TOO_FEW

_NAMED_UP_TO = 25  # raters or items


def facet_map(
    abilities: "pd.Series[int]", raters: pd.DataFrame, items: "pd.Series[float]"
) -> go.Figure:
    figure = make_subplots(
        cols=3,
        shared_yaxes=True,
        horizontal_spacing=0.03,
        column_widths=[0.24, 0.6, 0.16] if len(items) <= 5 else [0.2, 0.45, 0.35],
        subplot_titles=["Examinees: abler ↑", "Raters: more severe ↑", "Items: harder ↑"],
    )
    bars = go.Bar(
        x=abilities,
        y=abilities.index,
        orientation="h",
        marker_color=style.FAINT,
        hovertemplate="%{x:,} examinees near %{y:+.2f} logits<extra></extra>",
        showlegend=False,
    )
    figure.add_trace(bars, row=1, col=1)
    figure.update_xaxes(title="Examinees", row=1, col=1)
    severity = raters.set_index("rater")["severity_logit"].iloc[::-1]
    _ranked(figure, 2, "Rater", severity, (raters["fit"] == TOO_FEW).tolist()[::-1])
    _ranked(figure, 3, "Item", items, [False] * len(items))
    figure.update_yaxes(zeroline=True, zerolinecolor=colours.MUTED, zerolinewidth=1)
    figure.update_yaxes(title="Logits", row=1, col=1)
    figure.update_annotations(font_size=14)
    # The top margin keeps the titles clear of the chart's buttons.
    return style.finished(figure, 540).update_layout(bargap=0.05, margin_t=60)


def _ranked(
    figure: go.Figure, column: int, noun: str, logits: "pd.Series[float]", hollow: list[bool]
) -> None:
    """Side by side from the lowest, so that no two names collide."""
    named = len(logits) <= _NAMED_UP_TO
    points = go.Scatter(
        y=logits,
        x0=0 if named else 1,
        mode="markers",
        marker={
            "color": style.INK,
            "size": 9 if named else 5,
            "symbol": ["circle-open" if is_hollow else "circle" for is_hollow in hollow],
        },
        hovertext=style.literal(logits.index),
        hovertemplate=noun + " %{hovertext}<br>%{y:+.2f} logits<extra></extra>",
        showlegend=False,
    )
    figure.add_trace(points, row=1, col=column)
    if named:
        axis = style.ticks(logits.index) | {"title": f"{noun}s", "range": [-0.7, len(logits) - 0.3]}
    else:
        axis = {"title": f"{noun}s, ranked", "zeroline": False}
    figure.update_xaxes(row=1, col=column, **axis)
