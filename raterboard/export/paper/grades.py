"""The appendices on grades: who moves, each scheme, reliability and re-marks."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.days import date_in_words
from raterboard.core.wording import counted, listed, quoted
from raterboard.export.outline import Outline
from raterboard.export.paper.subject import Subject, first_rows, without_sole_item
from raterboard.intake.values import squeezed
from raterboard.report import (
    boundaries,
    details,
    final,
    grades,
    plans,
    reliability,
    summary,
    verdict,
)
from raterboard.report import wrong_grades as wrong

_WHOLE_LIST, _START_OF_LIST = 100, 12  # examinees
_MOST_OVERRIDES = 25
_MOST_DETAILS = 2
_MOST_CROSSED = 10  # grades
# Advice awards nothing.
_IF_ADOPTED = {
    "final_grade": "Grade if adjusted",
    "final_composite": "Composite if adjusted (points)",
    "finally_holding": "Examinees with it if adjusted",
}


def moves(paper: Outline, subject: Subject) -> None:
    analysis, names = subject.in_question, subject.names
    if analysis.exam.grades and analysis.final.counts.changed:
        is_proposed = analysis is not subject.analysis
        counts = analysis.final.counts
        would = (
            f"If the board adopts the advice, {counts.changed:,} of "
            f"{counted(counts.awarded, 'grade')} would differ from those as marked: "
            f"{counts.up:,} up and {counts.down:,} down.{summary.about_up(analysis)}"
        )
        paper.caption(would if is_proposed else final.policy_sentence(analysis))
        paper.table(final.by_grade(analysis), _IF_ADOPTED if is_proposed else None)
        if names.are_shown:
            _movers(paper, analysis, is_proposed)
    if len(overrides := final.overrides(analysis)):
        overrides["date"] = [date_in_words(each.day) for each in analysis.decisions.overrides]
        table = names.table(overrides, safe=["from", "to", "date"])
        first_rows(paper, table, _MOST_OVERRIDES, "The board's overrides:", "Overrides")
    if sentence := details.deduction_sentence(analysis):
        if names.are_shown:
            table = details.deductions(subject.analysis)
            first_rows(paper, table, _START_OF_LIST, sentence, "Deductions")
        else:
            paper.paragraph(sentence)


def _movers(paper: Outline, analysis: Analysis, is_proposed: bool) -> None:
    movers = final.movers(analysis)
    table = details.with_details(movers, analysis.sitting)
    # A name helps the board. Which group an examinee is in is no business of a paper that is filed.
    groups = set(map(squeezed, analysis.exam.groups))
    own = [name for name in table.columns[movers.shape[1] :] if squeezed(name) not in groups]
    first_rows(
        paper,
        table[[*movers.columns, *own[:_MOST_DETAILS]]],
        _WHOLE_LIST if len(movers) <= _WHOLE_LIST else _START_OF_LIST,
        f"The examinees who {'would move' if is_proposed else 'move'}:",
        "Grade changes" if is_proposed else "Who moves",
        (_IF_ADOPTED if is_proposed else {}) | {name: name for name in own},
    )


def schemes(paper: Outline, subject: Subject) -> None:
    analysis = subject.analysis
    if analysis.fit.outcomes:
        paper.caption(
            "A scheme is one way of adjusting for raters' leniency, and has a short name in "
            "brackets. Each is shown for comparison, with no limits or overrides, so these are "
            "not the grades to be awarded."
        )
        table = summary.main_effects(analysis)
        table["scheme"] = table["scheme"].map(summary.scheme_label)
        paper.table(table.drop(columns="title"), {"standing": "Advice"})
        if "wrong_grades" in table:
            moved = "Of the grades that a scheme changes, it puts some right and makes some wrong."
            paper.note(f"{wrong.headline_caption(analysis)} {moved}")
        elif "effect_left" in table:
            paper.note(
                "The rater effect is how far a composite typically depends on who marked it."
            )
        _cross_table(paper, subject)
    else:
        paper.paragraph("These marks support no scheme for adjusting.")
    paper.paragraph(*wrong.about_pulling(analysis))
    for sentence in summary.by_reason("Unsuitable", analysis.verdict.unsuitable):
        paper.paragraph(sentence)
    fit = analysis.fit
    unavailable = {
        quoted(summary.scheme_label(name)): subject.names.about_items(why)
        for name, why in fit.unavailable.items()
        if name not in fit.unasked
    }
    for sentence in summary.by_reason("Not possible with these marks", unavailable):
        paper.paragraph(sentence)
    if fit.unasked:
        slow = listed(map(summary.scheme_label, fit.unasked))
        paper.paragraph(f"Not run, being slow on a sitting of this size: {slow}.")


def _cross_table(paper: Outline, subject: Subject) -> None:
    """Of the scheme that is adopted, or else advised."""
    analysis = subject.analysis
    scheme = analysis.exam.policy.scheme if subject.adjusts else analysis.verdict.recommended
    if scheme not in analysis.comparisons or len(analysis.grader.labels) > _MOST_CROSSED:
        return
    way = -analysis.exam.sign
    counts = grades.cross_table(analysis, scheme).iloc[::way, ::way]
    titles = {f"to {n}": label for n, label in enumerate(counts.columns)}
    table = counts.map("{:,}".format).set_axis(list(titles), axis="columns")
    paper.caption(
        f"{grades.change_sentence(analysis, scheme)} That is before any limit or override."
    )
    spans = [("", 1), ("Examinees by grade under the scheme alone", len(titles))]
    table = table.reset_index(names="operational_grade")
    paper.table(table, titles, spans, figures=list(titles))


def reliability_by_grade(paper: Outline, subject: Subject) -> None:
    analysis, about_items = subject.analysis, subject.names.about_items
    if reliability.reliability(analysis) is None:
        return
    paper.paragraph(about_items(" ".join(reliability.scope(analysis))))
    if len(table := reliability.by_grade(analysis)):
        paper.caption("Of those who hold each grade, the share for whom it is the right one:")
        paper.table(table)
        paper.caption("At each boundary, the examinees expected to be on the wrong side of it:")
        paper.table(reliability.by_boundary(analysis))
    paper.paragraph(about_items(_sources_of_error(subject)))
    if reliability.second_mark(analysis):
        paper.paragraph(*reliability.second_mark_sentences(analysis))
    if len(table := boundaries.near_each(analysis)):
        paper.caption(boundaries.headline(analysis))
        paper.table(table)


def _sources_of_error(subject: Subject) -> str:
    sources = verdict.error_sources(subject.analysis)
    if sources is None or sources.rough:
        return ""
    share = round(sources.leniency)
    return (
        f"About {share}% of the error in the marks as given comes from leniency, which adjusting "
        f"can reduce. The other {100 - share}% is inconsistency, which only more marks for each "
        "script can."
    )


def remarks(paper: Outline, subject: Subject) -> None:
    analysis = subject.analysis
    table: pd.DataFrame = plans.effect_of_remarks(analysis)
    if table.empty:
        return
    paper.paragraph(plans.remarks_sentence(table))
    moved = table[table["grade_went"] != ""].drop(columns=["grade_went", "gain"])
    if len(moved) and subject.names.are_shown:
        caption = f"The {counted(len(moved), 're-mark')} of examinees whose grade moved:"
        most = _WHOLE_LIST if len(moved) <= _WHOLE_LIST else _START_OF_LIST
        first_rows(paper, without_sole_item(moved, analysis), most, caption, "Re-marks")
