"""The graph of raters and teams."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from raterboard.core.arrays import Floats, Ints
from raterboard.dashboard.figures import style
from raterboard.report import colours
from raterboard.report.linkage import Linkage
from raterboard.report.positions import positions, teams_to_draw

MOST_TEAMS = 500
_LABELLED_UP_TO = 60  # raters


def network(linkage: Linkage, leniency: Floats | None) -> go.Figure:
    """Raters sized by workload and coloured by leniency, with teams as lines between them."""
    item, teams = linkage.item, linkage.teams
    shown = np.flatnonzero(item.judged)
    xy = positions(teams, shown)
    drawn = teams_to_draw(teams, MOST_TEAMS)
    critical, other = drawn[teams.cut_off[drawn] > 0], drawn[teams.cut_off[drawn] == 0]

    figure = go.Figure()
    crowded = len(drawn) > MOST_TEAMS  # heavy lines would then merge, and hide the raters
    heaviest = 5 if len(drawn) < 60 else 0.8 if crowded else 2.5
    width = np.ceil(4 * teams.essays / max(teams.essays.max(initial=0), 8)) * heaviest / 4
    for thickness in np.unique(width[other]):
        line = {"color": style.FAINT, "width": thickness}
        figure.add_trace(_lines(linkage, xy, other[width[other] == thickness], line))
    if len(critical):
        line = {"color": style.INK, "width": 2, "dash": "dot"}
        name = "Critical team: its loss would split the group"
        figure.add_trace(_lines(linkage, xy, critical, line).update(name=name, showlegend=True))
    figure.add_trace(_team_tips(linkage, xy, critical if crowded else drawn))

    values = np.full(teams.raters, np.nan) if leniency is None else leniency
    known = ~np.isnan(values[shown])
    if not known.all():
        hollow = _raters(linkage, xy, shown[~known], values)
        hollow.update(name="No estimate of leniency", showlegend=True)
        figure.add_trace(hollow.update(marker={"color": style.PAPER, "symbol": "square"}))
    if known.any():
        # A few extreme raters must not wash out everyone else's colour.
        reach = max(float(np.quantile(np.abs(values[shown[known]]), 0.95)), 0.01)
        shading = {
            "color": values[shown[known]],
            "colorscale": style.LENIENCY_SCALE,
            "cmin": -reach,
            "cmax": reach,
            "colorbar": {"title": "Leniency<br>(points)", "thickness": 12, "len": 0.6},
        }
        figure.add_trace(_raters(linkage, xy, shown[known], values).update(marker=shading))
    figure.update_xaxes(visible=False)
    figure.update_yaxes(visible=False)
    return style.finished(figure, 440 if len(shown) <= 20 else 620)


def _lines(linkage: Linkage, xy: Floats, chosen: Ints, line: dict[str, object]) -> go.Scatter:
    first, second = xy[linkage.teams.first[chosen]], xy[linkage.teams.second[chosen]]
    return style.segments(*first.T, *second.T).update(line=line)


def _team_tips(linkage: Linkage, xy: Floats, chosen: Ints) -> go.Scatter:
    teams, names = linkage.teams, np.array(style.literal(linkage.item.raters), dtype=object)
    first, second = teams.first[chosen], teams.second[chosen]
    x, y = ((xy[first] + xy[second]) / 2).T
    return go.Scatter(
        x=x,
        y=y,
        mode="markers",
        marker={"size": 4, "opacity": 0, "color": style.FAINT},
        hovertext=names[first] + " and " + names[second],
        customdata=teams.essays[chosen],
        hovertemplate="%{hovertext}<br>Shared essays: %{customdata:,}<extra></extra>",
        showlegend=False,
    )


def _raters(linkage: Linkage, xy: Floats, chosen: Ints, leniency: Floats) -> go.Scatter:
    item = linkage.item
    raters = int(item.judged.sum())
    largest = float(np.clip(190 / raters**0.5, 6, 44))
    names = pd.Index(item.raters).take(chosen)
    tips = [
        f"Rater {name}<br>Ratings: {ratings:,}"
        + ("" if np.isnan(value) else f"<br>Leniency: {value:+.2f} points")
        for name, ratings, value in zip(
            style.literal(names), item.workload[chosen], leniency[chosen], strict=True
        )
    ]
    return go.Scatter(
        x=xy[chosen, 0],
        y=xy[chosen, 1],
        mode="markers+text" if raters <= _LABELLED_UP_TO else "markers",
        text=style.labels(names) if raters <= _LABELLED_UP_TO else None,
        textposition="top center",
        textfont={"color": style.INK},
        cliponaxis=False,
        marker={
            "size": largest * np.maximum((item.workload[chosen] / item.workload.max()) ** 0.5, 0.3),
            "line": {"color": colours.MUTED, "width": 1 if raters < 400 else 0.3},
            "opacity": 1,
        },
        hovertext=tips,
        hoverinfo="text",
        showlegend=False,
    )
