"""Charts of the evidence behind the verdict."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.report import colours
from raterboard.report.summary import scheme_label
from raterboard.report.verdict import ErrorSources


def error_sources(sources: ErrorSources) -> go.Figure:
    left = "Leniency that remains" if sources.removed else "Leniency"
    shares = (
        ("Leniency that the adjustment removes", sources.removed, style.INK),
        (left, sources.leniency - sources.removed, colours.MUTED),
        ("Inconsistency", sources.inconsistency, style.FAINT),
    )
    figure = go.Figure(
        [
            go.Bar(
                x=[share],
                name=name,
                orientation="h",
                marker_color=colour,
                text=[f"{share:.0f}%" if share >= 4 else ""],
                textposition="inside",
                insidetextanchor="middle",
                hovertemplate=f"{name}: %{{x:.1f}}%<extra></extra>",
            )
            for name, share, colour in shares
            if share
        ]
    )
    figure.update_layout(barmode="stack")
    figure.update_yaxes(visible=False)
    figure.update_xaxes(range=[0, 100])
    return style.finished(figure, 160, x="Share of the squared error in a composite (%)")


def held_out(table: pd.DataFrame, order: list[str], unsuitable: Collection[str]) -> go.Figure:
    """Each scheme's typical miss, less that of no adjustment, with a 95% interval."""
    table = table.set_index("scheme").loc[order].reset_index()
    figure = go.Figure()
    bad = table["scheme"].isin(unsuitable)
    for rows, marker in (
        (table[~bad], {"color": style.INK}),
        (table[bad], {"color": colours.MUTED, "symbol": "x"}),
    ):
        figure.add_scatter(
            x=rows["change"],
            y=rows.index,
            mode="markers",
            marker=marker | {"size": 9},
            error_x={
                "array": rows["high"] - rows["change"],
                "arrayminus": rows["change"] - rows["low"],
                "color": marker["color"],
                "width": 0,
            },
            customdata=rows["miss"],
            hovertemplate="Typical miss %{customdata:.3f} points (%{x:+.3f})<extra></extra>",
            showlegend=False,
        )
    figure.add_vline(0, line={"color": style.INK, "width": 1}, annotation_text="No adjustment")
    figure.update_yaxes(
        range=[len(table) - 0.5, -1],
        tickvals=np.arange(len(table)),
        ticktext=[scheme_label(name, unsuitable) for name in table["scheme"]],
        zeroline=False,
    )
    title = "Change in the typical miss (points): better to the left"
    return style.finished(figure, 130 + 30 * len(table), x=title)
