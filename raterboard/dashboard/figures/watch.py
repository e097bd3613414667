"""The Marking page's charts: one rater's days, the marks given, and the grid of raters by day."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.report import colours
from raterboard.report.rater_days import Grid, History

_MOST_TICKS, _MOST_LABELLED = 14, 20  # days


def rater_history(history: History) -> go.Figure:
    figure, days = go.Figure(), np.array(history.days)
    for is_seed, name, symbol in ((True, "Seeds", "circle"), (False, "Checks", "diamond-open")):
        own = history.gaps[history.gaps["is_seed"] == is_seed]
        # Equal gaps on one day would hide each other.
        along = own.groupby("day").cumcount() + 0.5
        spread = 0.6 * (along / own.groupby("day")["gap"].transform("size") - 0.5)
        if len(own):
            marker = {"color": colours.MUTED, "symbol": symbol, "size": 6}
            figure.add_scatter(
                x=own["day"] + spread,
                y=own["gap"],
                mode="markers",
                name=name,
                marker=marker,
                text=days[own["day"]],
            )
    for means, name, line in (
        (history.daily, "Their daily mean", {"color": style.INK}),
        (history.ordinary, "Ordinary marks, daily mean", {"color": colours.UP, "dash": "dash"}),
    ):
        if len(means):
            figure.add_scatter(
                x=means.index,
                y=means,
                mode="lines+markers",
                name=name,
                line=line,
                text=days[means.index],
            )
    figure.update_traces(hovertemplate="%{text}: %{y:+.1f} points", showlegend=True)
    figure.update_layout(_guides(history))
    figure.update_xaxes(**_day_ticks(history.days), range=[-0.5, len(days) - 0.5])
    return style.finished(figure, 280, y="Above the other marks (points)")


def _guides(history: History) -> dict[str, Any]:
    """The days out of line, the day of the alert, and the tolerance."""
    shapes: list[dict[str, Any]] = []
    upright, level = {"yref": "paper", "y0": 0, "y1": 1}, {"xref": "paper", "x0": 0, "x1": 1}
    for since, _, last in history.spans:
        look = {"type": "rect", "fillcolor": style.SHADE, "line_width": 0, "layer": "below"}
        shapes.append(upright | look | {"x0": since - 0.5, "x1": last + 0.5})
    dates = sorted({date for _, date, _ in history.spans})
    for date in dates:
        line = {"color": style.INK, "width": 1}
        shapes.append(
            upright | {"type": "line", "x0": date + 0.45, "x1": date + 0.45, "line": line}
        )
    notes = [
        {
            "x": date + 0.45,
            "y": 1,
            "yref": "paper",
            "text": "Alert",
            "yanchor": "top",
            "xanchor": "right",
        }
        for date in dates
    ]
    if history.tolerance is not None:
        line = {"color": colours.MUTED, "dash": "dot", "width": 1}
        for y in (-history.tolerance, history.tolerance):
            shapes.append(level | {"type": "line", "y0": y, "y1": y, "line": line})
        where = {"x": 0, "xref": "paper", "y": history.tolerance, "yanchor": "bottom"}
        notes.append(where | {"text": "Tolerance", "xanchor": "left"})
    return {"shapes": shapes, "annotations": [note | {"showarrow": False} for note in notes]}


def marks_by_day(table: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    figure.add_bar(
        y=table["marks_given"],
        marker_color=style.INK,
        customdata=table[["date", "raters"]],
        hovertemplate="%{customdata[0]}: %{y:,} marks by %{customdata[1]:,} raters<extra></extra>",
    )
    figure.update_xaxes(**_day_ticks(table["date"].tolist()))
    return style.finished(figure, 240, y="Ordinary marks given")


def raters_by_day(grid: Grid) -> go.Figure:
    """An open alert is marked beside the rater's name."""
    if grid.outside is None:
        text = np.char.mod("%+.1f", grid.generosity)
    else:
        text = np.char.add(np.char.mod("%.0f/", grid.outside), np.char.mod("%.0f", grid.marks))
    reach = 2 * grid.usual_gap or 1.0
    names = np.array(style.literal(grid.raters))
    cells = np.char.add(np.char.add(names[:, None], ", "), np.array(grid.days))
    outside = "" if grid.outside is None else "<br>%{text} outside the tolerance"
    heatmap = go.Heatmap(
        z=grid.generosity,
        zmin=-reach,
        zmax=reach,
        colorscale=style.LENIENCY_SCALE,
        colorbar={
            "title": "Lenient (+) or<br>severe (−), points",
            "len": 260,
            "lenmode": "pixels",
            "y": 1,
            "yanchor": "top",
        },
        text=np.where(grid.marks > 0, text, ""),
        texttemplate="%{text}" if len(grid.days) <= _MOST_LABELLED else "",
        customdata=cells,
        hovertemplate=f"%{{customdata}}: %{{z:+.1f}} points{outside}<extra></extra>",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(heatmap)
    labels = [f"⚠ {r}" if is_on else r for r, is_on in zip(grid.raters, grid.alerted, strict=True)]
    figure.update_yaxes(**style.ticks(labels), autorange="reversed", showgrid=False)
    figure.update_xaxes(**_day_ticks(grid.days), side="top", showgrid=False)
    return style.finished(figure, max(70 + 24 * len(labels), 330))


def _day_ticks(days: list[str]) -> dict[str, Any]:
    every = -(-len(days) // _MOST_TICKS)
    ticks = style.ticks(days)
    return ticks | {key: ticks[key][::every] for key in ("tickvals", "ticktext")}
