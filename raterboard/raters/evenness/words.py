"""The test of even treatment, in words."""

from collections.abc import Iterator

import pandas as pd

from raterboard.core.findings import Finding
from raterboard.core.wording import counted, listed, quoted
from raterboard.raters.evenness.testing import Evenness
from raterboard.raters.flags import UNEVEN
from raterboard.raters.profiles import Profiles

SHARED_BIAS = "A bias that all raters share cannot be seen."
REMEDY = "No scheme mends uneven marking: have that group's scripts marked again by another rater."


def about_evenness(evenness: Evenness) -> Iterator[Finding]:
    if evenness.flagged:
        text = f"{who_is_uneven(evenness)} The Groups page and groups.csv have the details."
        yield Finding("uneven-raters", text)
    for text in unusable(evenness):
        yield Finding("groups-unusable", text)


def unusable(evenness: Evenness) -> list[str]:
    return [
        f"The column {quoted(each.column)} {each.why_unusable}, so it cannot be used for groups."
        for each in evenness.groupings
        if each.why_unusable
    ]


def who_is_uneven(evenness: Evenness) -> str:
    """The flagged raters, with the largest difference first."""
    rows = evenness.table[evenness.table["flagged"]]
    rows = rows.sort_values("difference", key=abs, ascending=False).drop_duplicates("rater")
    cases = [f"{quoted(row['rater'])} is {_how(row)}" for _, row in rows.head(3).iterrows()]
    if len(rows) == 1:
        return f"Rater {cases[0]} than on the rest, against other raters of the same scripts."
    more = f", and {len(rows) - len(cases):,} more" if len(rows) > len(cases) else ""
    shown = ", ".join(cases) + more if more else listed(cases)
    return f"{len(rows):,} raters treat a group differently from how other raters do: {shown}."


def of_rater(found: Profiles, rater: int) -> str | None:
    """For the board. None if no groups were tested."""
    return _comment(found, rater, names_group=True)


def for_rater(found: Profiles, rater: int) -> str | None:
    """For the rater, who is told nothing about examinees, not even the name of a group."""
    return _comment(found, rater, names_group=False)


def _comment(found: Profiles, rater: int, names_group: bool) -> str | None:
    if found.groups is None or found.item.pooled[rater]:
        return None
    rows = found.groups[found.groups["rater"] == found.item.raters[rater]]
    if rows["flagged"].any():
        worst = rows[rows["flagged"]].sort_values("difference", key=abs, ascending=False)
        row = worst.iloc[0]
        text = (
            f"Marks were {_how(row, names_group)} than on the rest (95% interval "
            f"{row['low']:+z.2f} to {row['high']:+z.2f}), against other raters' marks of "
            f"{counted(row['n'], 'script')} from that group."
        )
        more = f" The like is seen on {counted(len(worst) - 1, 'other group')}."
        return text + more if len(worst) > 1 else text
    if found.judgements[UNEVEN].cleared[rater]:
        bound = f"{rows['bound'].max():.1f} points"
        return f"No group tested was marked differently by as much as {bound}. {SHARED_BIAS}"
    if rows["stands_out"].any():
        return "Marks differed by group from a partner's, but either of the two may be the cause."
    return "Too few of each group's scripts were marked twice to tell if all were treated alike."


def _how(row: pd.Series, names_group: bool = True) -> str:
    """For example '3.5 points harsher on "Other" (First language)'."""
    size, way = abs(row["difference"]), "harsher" if row["difference"] < 0 else "easier"
    group = f"{quoted(row['group'])} ({row['column']})" if names_group else "one group"
    return f"{size:.{1 if size >= 1 else 2}f} points {way} on {group}"
