"""Charts of raters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.report import colours, raters

NAMED_UP_TO = 60  # raters; beyond, the caterpillar plot is by rank
_WHISKERS_UP_TO = 400
_MARKERS = {
    raters.LENIENT: {"color": colours.LENIENT, "symbol": "circle"},
    raters.SEVERE: {"color": colours.SEVERE, "symbol": "circle"},
    raters.UNCLEAR: {"color": colours.MUTED, "symbol": "circle"},
    raters.NO_INTERVAL: {"color": style.INK, "symbol": "diamond"},
    raters.TOO_FEW: {"color": colours.MUTED, "symbol": "circle-open"},
}


def caterpillar(table: pd.DataFrame, unit: str = "points", counted: str = "ratings") -> go.Figure:
    """Each rater's leniency with its 95% interval, the most lenient on top."""
    table = table.reindex(columns=["rater", "reading", "leniency", "low", "high", "n"])
    table = table.dropna(subset="leniency").rename(columns={"leniency": "value"})
    table = table.sort_values("value", ascending=False, kind="stable")
    axis = f"Leniency ({unit})<br>← severe · lenient →"
    return intervals(table, _MARKERS, counted, axis, "the most lenient")


def intervals(
    table: pd.DataFrame, markers: dict[str, dict[str, str]], counted: str, axis: str, first: str
) -> go.Figure:
    """A `value` in points for each rater, from `n` things `counted`, marked by its `reading`.

    A point's `y` is its row in the table, counted from 1 where the raters are too many to name.
    """
    table = table.reset_index(drop=True)
    named = len(table) <= NAMED_UP_TO
    figure = go.Figure()
    for assessment, marker in markers.items():
        rows = table[table["reading"] == assessment]
        if rows.empty:
            continue
        rank = rows.index.to_numpy() + (0 if named else 1)
        # One broken line draws far faster than an error bar for each rater.
        whiskers = style.segments(rows["low"], rank, rows["high"], rank)
        line = {
            "color": marker["color"] if marker["symbol"] != "circle-open" else style.FAINT,
            "width": 1.5 if named else 0.8 if len(table) <= _WHISKERS_UP_TO else 0.15,
        }
        figure.add_trace(whiskers.update(line=line, legendgroup=assessment))
        figure.add_scatter(
            x=rows["value"],
            y=rank,
            name=assessment,
            mode="markers",
            marker=marker | {"size": 9 if named else 5},
            legendgroup=assessment,
            hovertext=style.literal(rows["rater"]),
            customdata=rows["n"],
            hovertemplate="Rater %{hovertext}<br>%{x:+.2f} points, from %{customdata:,} "
            f"{counted}<extra></extra>",
            showlegend=True,
        )
    figure.add_vline(0, line={"color": style.INK, "width": 1})
    figure.update_layout(legend_itemsizing="constant")
    if named:
        figure.update_yaxes(range=[len(table) - 0.4, -0.6], **style.ticks(table["rater"]))
    else:
        figure.update_yaxes(range=[len(table) * 1.02, -len(table) * 0.02], zeroline=False)
    return style.finished(
        figure,
        150 + max(16 * len(table), min(30 * len(table), 400)) if named else 520,
        x=axis,
        y="Rater" if named else f"Raters, ranked from {first}",
    )


def rater_at(table: pd.DataFrame, point: Mapping[str, Any]) -> str:
    """The rater whose point was clicked on this table's `caterpillar`."""
    ranked = table.dropna(subset="leniency").sort_values("leniency", ascending=False, kind="stable")
    return str(ranked["rater"].iloc[round(point["y"]) - (len(ranked) > NAMED_UP_TO)])


def share_bars(shares: pd.DataFrame, **bar: object) -> go.Figure:
    """A bar for each column at each row, with the rater's own in ink."""
    figure = go.Figure()
    for whose, percent in shares.items():
        colour = style.INK if whose == raters.OWN else style.FAINT
        figure.add_bar(y=percent, name=whose, marker_color=colour, **bar)
    return figure


def score_distribution(shares: pd.DataFrame) -> go.Figure:
    hover = "Score %{x}: %{y:.1f}%<extra></extra>"
    figure = share_bars(shares, x=shares.index, hovertemplate=hover)
    if len(shares) <= 12:
        figure.update_xaxes(tickvals=shares.index)
    return style.finished(figure, 320, x="Score (points)", y="Share of ratings (%)")


def shrinkage_by_workload(table: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    figure.add_scatter(
        x=table["n"],
        y=table["shrinkage"],
        mode="markers",
        marker={"color": style.INK, "size": 8, "opacity": 0.7},
        hovertext=style.literal(table["rater"]),
        hovertemplate="Rater %{hovertext}<br>%{y:.2f}, from %{x:,} ratings<extra></extra>",
    )
    figure.update_yaxes(rangemode="tozero")
    return style.finished(figure, 360, x="Ratings used", y="Shrinkage coefficient")


def scheme_against_scheme(table: pd.DataFrame, across: str, up: str) -> go.Figure:
    """Longford's Figure 2: the schemes part only for raters with small workloads."""
    reach = 1.1 * max(float(np.abs(table[["x", "y"]].to_numpy()).max(initial=0)), 0.01)
    figure = go.Figure(style.diagonal(-reach, reach))
    busy = table["n"] >= 100
    for rows, name, symbol in (
        (table[busy], "100 ratings or more", "diamond"),
        (table[~busy], "Fewer", "cross"),
    ):
        figure.add_scatter(
            x=rows["x"],
            y=rows["y"],
            name=name,
            mode="markers",
            marker={
                "color": style.INK if symbol == "diamond" else colours.MUTED,
                "symbol": symbol,
            },
            marker_size=8,
            hovertext=style.literal(rows["rater"]),
            hovertemplate="Rater %{hovertext}<br>%{x:+.2f} and %{y:+.2f} points<extra></extra>",
        )
    return style.finished(figure, 360, x=f"Taken off by {across} (points)", y=f"By {up} (points)")
