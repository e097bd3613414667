"""Was everyone treated evenly? Sentences and small tables, for the page and for the paper."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, listed, named, quoted
from raterboard.raters.evenness import words
from raterboard.raters.evenness.testing import Evenness
from raterboard.raters.thresholds import LEAST_GROUP, LEAST_OF_GROUP
from raterboard.report import group_moves
from raterboard.report.habits import NOT_ENOUGH

CSV_COLUMNS = ["column", "group", "rater", "n", "difference", "low", "high"]
EVEN, UNEVEN, ELSEWHERE = "Even", "Uneven", "Uneven on another group"
PRIVACY = (
    f"A group of fewer than {LEAST_GROUP} examinees is never shown. It goes under "
    f'"{group_moves.ALL_OTHERS}", with a larger one if a total or another of these tables '
    "would give it away."
)
_TITLED = {"group": "examinee_group", "n": "scripts_compared", "difference": "group_difference"}


def group_table(analysis: Analysis) -> pd.DataFrame:
    """`groups.csv`."""
    return analysis.evenness.table[CSV_COLUMNS]


def tested_columns(analysis: Analysis) -> list[str]:
    """Those that the board named, and that can be used."""
    return [grouping.column for grouping in analysis.evenness.usable]


def headline(analysis: Analysis) -> str:
    """The answer. It is never an all-clear without saying what cannot be seen."""
    evenness = analysis.evenness
    if not evenness.groupings:
        return "Even treatment was not tested, as no column of groups is named."
    if not evenness.usable:
        return " ".join(["Even treatment could not be tested.", *words.unusable(evenness)])
    if evenness.flagged:
        return words.who_is_uneven(evenness)
    columns = listed(tested_columns(analysis), last="or", show=quoted)
    if evenness.table.empty:
        return f"The marks cannot tell whether any rater treats a group differently by {columns}."
    if evenness.table["stands_out"].any():
        return "Some raters treat a group differently, but the marks cannot tell which of them do."
    text = f"No rater was found to treat a group differently by {columns}"
    if unsure := len(set(evenness.raters) - evenness.cleared):
        text += f", but for {unsure:,} of {counted(len(evenness.raters), 'rater')} the evidence "
        text += "is too thin to tell"
    return f"{text}. {words.SHARED_BIAS}"


def evidence_sentences(analysis: Analysis) -> list[str]:
    """To follow the headline: who is cleared on each column, and what could not be told."""
    evenness = analysis.evenness
    if not evenness.usable:
        return []
    sentences = [_evidence(evenness, column) for column in tested_columns(analysis)]
    if evenness.flagged:
        sentences.insert(0, words.REMEDY)
    if len(evenness.cleared) + len(evenness.flagged) < len(evenness.raters):
        sentences.append(
            f"To be compared at all, a rater needs {LEAST_OF_GROUP} of a group's scripts and "
            f"{LEAST_OF_GROUP} others marked twice. About 40 of each will usually tell."
        )
    if evenness.table["stands_out"].any():  # or else the headline has said it, or clears nobody
        sentences.append(words.SHARED_BIAS)
    return sentences + words.unusable(evenness)


def _evidence(evenness: Evenness, column: str) -> str:
    rows = evenness.table[evenness.table["column"] == column]
    flagged, cleared = set(rows["rater"][rows["flagged"]]), evenness.cleared_on[column]
    parts = [f"{_raters_are(flagged)} flagged"] if flagged else []
    if cleared:
        bound = rows["bound"][rows["rater"].isin(cleared)].max()
        parts.append(f"{_raters_are(cleared)} even to within {bound:.1f} points a mark")
    if unsure := len(set(evenness.raters) - flagged - cleared):
        parts.append(f"for {counted(unsure, 'rater')} the evidence is too thin to tell")
    text = f"By {quoted(column)}, {listed(parts) or 'no marks can be compared'}."
    if tangled := sorted(set(rows["rater"][rows["stands_out"]]) - flagged):
        text += (
            f" The marks of {named('rater', tangled)} differ by group from a partner's. Second "
            "marks by a third rater would show whose difference it is."
        )
    return text


def _raters_are(raters: set[str]) -> str:
    return f"{counted(len(raters), 'rater')} {'is' if len(raters) == 1 else 'are'}"


def uneven_raters(analysis: Analysis) -> pd.DataFrame:
    """A row for each flagged rater and group, the largest difference first."""
    table = analysis.evenness.table
    table = table[table["flagged"]].sort_values("difference", key=abs, ascending=False)
    return table[["rater", *(c for c in CSV_COLUMNS if c != "rater")]].rename(columns=_TITLED)


def compared_groups(analysis: Analysis) -> list[tuple[str, str]]:
    """Each column and group on which any rater could be compared, the flagged first."""
    table = analysis.evenness.table
    is_flagged = table.groupby(["column", "group"], sort=False)["flagged"].any()
    return list(is_flagged.sort_values(ascending=False, kind="stable").index)


def differences(analysis: Analysis, column: str, group: str) -> pd.DataFrame:
    """Each rater's difference on one group, the harshest first. No uneven rater is cleared."""
    table = analysis.evenness.table
    table = table[(table["column"] == column) & (table["group"] == group)]
    reading = pd.Series(NOT_ENOUGH, table.index).mask(table["cleared"], EVEN)
    is_uneven = table["stands_out"] & table["rater"].isin(analysis.evenness.flagged)
    reading = reading.mask(table["rater"].isin(analysis.evenness.flagged), ELSEWHERE)
    table = table.assign(reading=reading.mask(is_uneven, UNEVEN)).sort_values("difference")
    return table[["rater", "reading", "n", "difference", "low", "high"]].rename(columns=_TITLED)


def moved_columns(analysis: Analysis) -> list[str]:
    """The columns that `moves` can show: those tested, and the centre. None without grades."""
    return list(group_moves.rows_by_column(analysis)) if analysis.exam.grades else []


def moves(analysis: Analysis, column: str) -> pd.DataFrame:
    """Who goes up and down in each group."""
    return group_moves.moves_of(analysis.final, group_moves.rows_by_column(analysis)[column])


def grade_shares(analysis: Analysis, column: str) -> pd.DataFrame:
    """A row for each group and grade, the best first, with its percent before and after."""
    return group_moves.shares_of(analysis.final, group_moves.rows_by_column(analysis)[column])


def others_sentence(analysis: Analysis, column: str) -> str:
    """Where a large group has gone; empty unless one makes up most of the last row."""
    if mostly := group_moves.rows_by_column(analysis)[column].mostly:
        return (
            f'Most of "{group_moves.ALL_OTHERS}" are in {quoted(mostly)}, which is not shown '
            "alone because a small group could then be worked out."
        )
    return ""


def moves_sentence(analysis: Analysis, column: str) -> str:
    """The groups that gain most and least, as a share of their examinees."""
    if not analysis.final.counts.changed:
        return f"No grade moves, so no group by {quoted(column)} gains or loses."
    table = moves(analysis, column)
    table = table[~table["examinee_group"].isin([group_moves.ALL_OTHERS, group_moves.NONE_GIVEN])]
    if table.empty:
        return f"No group by {quoted(column)} can be shown without giving a small one away."
    ranked = table.sort_values("net_percent")
    ends = [
        f"{row['net_percent']:+z.1f}% of the examinees in {quoted(row['examinee_group'])} "
        f"({row['up']:,} up and {row['down']:,} down of {row['examinees']:,})"
        for _, row in ranked.iloc[sorted({0, len(ranked) - 1})].iterrows()
    ]
    span = f"runs from {ends[0]} to {ends[1]}" if len(ends) > 1 else f"is {ends[0]}"
    text = f"By {quoted(column)}, the net move in grades {span}."
    return f"{text} {others_sentence(analysis, column)}".strip()
