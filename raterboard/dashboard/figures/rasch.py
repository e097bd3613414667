"""The Rasch map: examinees, raters and items on one scale."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from raterboard.core.wording import listed
from raterboard.dashboard.figures import style
from raterboard.report import colours
from raterboard.report.raters import TOO_FEW

_ROWS = 36  # of names, from the foot of the map to its top


def facet_map(
    abilities: "pd.Series[int]", raters: pd.DataFrame, items: "pd.Series[float]"
) -> go.Figure:
    figure = make_subplots(
        cols=3,
        shared_yaxes=True,
        horizontal_spacing=0.03,
        column_widths=[0.2, 0.53, 0.27],
        subplot_titles=["Examinees<br>abler ↑", "Raters<br>more severe ↑", "Items<br>harder ↑"],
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
    severity = raters.set_index("rater")["severity_logit"]
    step = float(np.ptp(np.concatenate([abilities.index, severity, items]))) / _ROWS or 1.0
    _named(figure, 2, severity, (raters["fit"] == TOO_FEW).tolist(), step, room=66)
    _named(figure, 3, items, [False] * len(items), step, room=18)
    figure.update_yaxes(zeroline=True, zerolinecolor=colours.MUTED, zerolinewidth=1)
    figure.update_yaxes(title="Logits", row=1, col=1)
    figure.update_annotations(font_size=14)
    # The top margin keeps the titles clear of the chart's buttons.
    return style.finished(figure, 660).update_layout(bargap=0.05, margin_t=76)


def _named(
    figure: go.Figure,
    column: int,
    logits: "pd.Series[float]",
    hollow: list[bool],
    step: float,
    room: int,
) -> None:
    """A point for each, and beside it their names, in rows `step` logits and `room` letters."""
    points = go.Scatter(
        x=[0] * len(logits),
        y=logits,
        mode="markers",
        marker={
            "color": style.INK,
            "size": 7,
            "symbol": ["circle-open" if is_hollow else "circle" for is_hollow in hollow],
        },
        hovertext=style.literal(logits.index),
        hovertemplate="%{hovertext}<br>%{y:+.2f} logits<extra></extra>",
        showlegend=False,
    )
    labels = pd.Series(style.labels(logits.index))
    most = max(room // (int(labels.str.len().max()) + 2), 1)
    rows = labels.groupby((logits.to_numpy() / step).round()).agg(lambda names: listed(names, most))
    names = go.Scatter(
        x=[0.06] * len(rows),
        y=rows.index * step,
        mode="text",
        text=rows,
        textposition="middle right",
        textfont_size=12,
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_traces([points, names], rows=1, cols=column)
    figure.update_xaxes(row=1, col=column, range=[-0.05, 1], visible=False)
