"""The graph of raters and teams: a ring of names, or for many raters a map of dots."""

from dataclasses import replace

import numpy as np

from raterboard.core.arrays import Floats, Ints
from raterboard.core.wording import counted
from raterboard.export import measure
from raterboard.export.outline import Outline
from raterboard.export.paper.charts import LABEL_POINTS
from raterboard.export.paper.names import Names, in_order
from raterboard.models.linkage.teams import Teams
from raterboard.report import colours
from raterboard.report.linkage import Linkage
from raterboard.report.positions import positions, teams_to_draw

_RING_UP_TO = 64  # raters
_LEVEL_UP_TO = 12  # raters, whose names then need not be turned
_MOST_TEAMS = 900  # on a map
_LABEL = 24  # millimetres
_LINE, _CRITICAL, _ALONE = "#8A97A8", "#B3261E", "#E69F00"


def network(paper: Outline, linkage: Linkage, names: Names) -> None:
    """A dot for each rater and a line for each team, with a note on how to read them."""
    labels = np.array([names.rater(name) for name in linkage.item.raters], dtype=object)
    # The raters are numbered by their labels, so that no position gives away a hidden name.
    order = np.argsort(list(map(in_order, labels)))
    teams, labels = _renumbered(linkage.teams, np.argsort(order)), labels[order]
    shown = np.flatnonzero(linkage.item.judged[order] | teams.linked)
    is_ring, notes = len(shown) <= _RING_UP_TO, list[tuple[float, float, float, str]]()
    if is_ring:
        xy, height, notes = _ring(teams, shown, labels)
        drawn = np.arange(len(teams))
    else:
        xy, height = _map(teams, shown)
        drawn = teams_to_draw(teams, _MOST_TEAMS)
    size = 3 if len(shown) <= 30 else 2.2 if is_ring else 1.5 if len(shown) < 500 else 0.9
    legend = {
        ("Rater", colours.INK): True,
        ("Rater in no team", _ALONE): not teams.linked[shown].all(),
        ("Team", _LINE): True,
        ("Critical team", _CRITICAL): teams.cut_off.any(),
    }
    paper.add(
        "chart",
        alt=f"A graph of {counted(len(shown), 'rater')}, joined by a line where they marked the "
        f"same scripts. {linkage.sentence}",
        lines=_lines(teams, drawn, xy),
        dots=[(*xy[r], size, colours.INK if teams.linked[r] else _ALONE) for r in shown],
        notes=notes,
        height=height,
        legend=[entry for entry, is_drawn in legend.items() if is_drawn],
    )
    note = "The more scripts a team shares, the heavier its line."
    if len(teams) == len(shown) * (len(shown) - 1) // 2:
        note = f"Every rater shares scripts with every other. {note}"
    if teams.cut_off.any():
        note += " A critical team is the only link between some raters and the rest."
    if len(drawn) < len(teams):
        note += (
            f" Only {len(drawn):,} of the {len(teams):,} teams are drawn: the largest, and enough "
            "to hold each linked group together."
        )
    paper.note(note)


def _renumbered(teams: Teams, number: Ints) -> Teams:
    first, second = np.sort([number[teams.first], number[teams.second]], axis=0)
    return replace(teams, first=first, second=second)


def _lines(teams: Teams, drawn: Ints, xy: Floats) -> list[tuple[object, ...]]:
    """The lighter first. Many lines are made thin and pale, or they would merge into a blot."""
    heaviest = float(np.clip(7 / len(drawn) ** 0.5, 0.2, 2))
    colour = _LINE if len(drawn) < 600 else colours.FAINT
    essays = teams.essays[drawn]
    thick = heaviest * np.maximum((essays / essays.max()) ** 0.5, 0.3)
    lines = [
        (bool(teams.cut_off[team]), weight, *xy[teams.first[team]], *xy[teams.second[team]])
        for team, weight in zip(drawn, thick, strict=True)
    ]
    return [(*ends, t, _CRITICAL if critical else colour) for critical, t, *ends in sorted(lines)]


def _ring(
    teams: Teams, shown: Ints, labels: np.typing.NDArray[np.object_]
) -> tuple[Floats, float, list[tuple[float, float, float, str]]]:
    """Each rater's place, the chart's height and the names. Partners stand near each other."""
    group = np.where(teams.linked, teams.group, teams.raters)[shown]
    around = np.zeros(len(shown))
    if len(teams) < len(shown) * (len(shown) - 1) / 4:  # or else no order would be any clearer
        spread = positions(teams, shown)[shown]
        for each in np.unique(group[teams.linked[shown]]):
            own = spread[group == each]
            around[group == each] = np.arctan2(*(own - own.mean(axis=0)).T)
    order = np.lexsort((around, group))
    slot = np.arange(len(shown)) + np.unique(group[order], return_inverse=True)[1]  # with gaps
    turn = 2 * np.pi * slot / (slot[-1] + 1 + (np.ptp(group) > 0)) - np.pi / 2
    names = [measure.within(name, _LABEL, LABEL_POINTS) for name in labels[shown[order]]]

    is_level = len(shown) <= _LEVEL_UP_TO
    radius = float(np.clip(12 + 0.75 * len(shown), 17, 44))
    widest = max(measure.text_width(name, LABEL_POINTS) for name in names)
    height = 2 * (radius + (5 if is_level else widest + 3))

    def at(distance: float) -> Floats:
        across, down = np.cos(turn) / measure.WIDTH, np.sin(turn) / height
        return np.column_stack([0.5 + distance * across, 0.5 + distance * down])

    xy = np.zeros((teams.raters, 2))
    xy[shown[order]] = at(radius)
    degrees = (np.degrees(turn) + 180) % 360 - 180
    if is_level:
        degrees = np.where(np.abs(degrees) > 90.5, 180, 0)
    places = zip(at(radius + 2.5).tolist(), degrees.tolist(), names, strict=True)
    return xy, height, [(x, y, angle, name) for (x, y), angle, name in places]


def _map(teams: Teams, shown: Ints) -> tuple[Floats, float]:
    """Each rater's place, and the chart's height."""
    xy = positions(teams, shown) * [1, -1]
    extent = np.maximum(np.ptp(xy[shown], axis=0), 1e-9)
    height = float(np.clip(measure.WIDTH * extent[1] / extent[0], 50, 80))
    return 0.02 + 0.96 * (xy - xy[shown].min(axis=0)) / extent, height
