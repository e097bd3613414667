"""The report's first two pages, which stand alone. Whatever will not fit is cut short."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from raterboard.core.days import date_in_words
from raterboard.core.wording import counted
from raterboard.export import measure
from raterboard.export.outline import Block, Outline
from raterboard.export.paper import assurance, attention, distribution
from raterboard.export.paper.subject import Appendix, Subject
from raterboard.grading.results import OPERATIONAL
from raterboard.report import final, grades, verdict
from raterboard.report.summary import scheme_label

_ROOM = measure.HEIGHT - 4
_IN_BRIEF = {
    "adjust": "The raters differ, but no scheme that was run can safely remove that.",
    "negligible": "Adjusting would put too few grades right to be worth it.",
    "cannot tell": "These marks cannot tell whether the raters differ, or whose marks to change.",
}


@dataclass(frozen=True)
class _Length:
    """How much a page may say."""

    lines: int  # of any one piece of text
    rows: int  # of grades, or of matters for attention
    is_roomy: bool = False  # enough for a chart, or for a row on each thing that was checked


# From the fullest. The last fits whatever the text.
_FIRST = [
    _Length(9, 24, True),
    _Length(9, 24),
    _Length(5, 24),
    _Length(6, 12),
    _Length(4, 8),
    _Length(3, 5),
]
_SECOND = [
    _Length(5, 14, True),
    _Length(5, 14),
    _Length(4, 10),
    _Length(3, 8),
    _Length(2, 7),
    _Length(2, 5),
]


def front_pages(subject: Subject, letters: Mapping[Appendix, str]) -> list[list[Block]]:
    """`letters` are those of the appendices that the report has."""
    matters, signed = attention.matters(subject, letters), assurance.signatures(subject)
    return [
        _first_to_fit(_decision_page(subject, matters, length) for length in _FIRST),
        _first_to_fit(_second_page(subject, matters, signed, letters, n) for n in _SECOND),
    ]


def _first_to_fit(pages: Iterable[Outline]) -> list[Block]:
    for page in pages:
        if page.height <= _ROOM:
            break
    return page.blocks


def _cut(text: str, lines: int) -> str:
    return measure.within(text, lines * attention.LINE, 10)


def _decision_page(subject: Subject, matters: attention.Matters, length: _Length) -> Outline:
    page, analysis = Outline(), subject.analysis
    if analysis.exam.board:
        page.add("subtitle", text=_cut(analysis.exam.board, 1))
    page.title(measure.within(subject.names.title, 1.8 * measure.WIDTH, measure.POINTS["title"]))
    page.add("subtitle", text=_about(subject))
    if not analysis.decisions.approval:
        awaiting = "The grades await approval" if analysis.exam.grades else "No cuts are set"
        stage = awaiting if subject.is_decided else "The board has not decided"
        page.add("draft", text=f"Draft. {stage}, and no result is final.")
    moved_cuts = _cut(final.moved_cuts_sentence(analysis.exam), length.lines)
    if subject.is_decided:
        decided = "Adjust the marks" if subject.adjusts else "Keep the marks as they are"
        if moved_cuts:
            decided += ", and move a boundary"
        sentences = [moved_cuts, _outcome(subject), *final.limit_sentences(analysis)]
        page.callout(f"The decision: {decided}", " ".join(filter(None, sentences)))
        points = _grounds(subject, length.lines)
    else:
        headline, reason = _advised(subject)
        page.callout(f"The advice: {headline}", _cut(reason, length.lines))
        points = [("Until a decision", f"{moved_cuts} {_outcome(subject)}".strip())]
    if matters.pressing:
        titles = attention.titles_of(matters.pressing)
        points.append(("For attention", f"{titles.capitalize()}. See page 2."))
    page.points(points)
    distribution.distribution(page, subject, length.rows, length.is_roomy)
    return page


def _about(subject: Subject) -> str:
    sitting, approval = subject.analysis.sitting, subject.analysis.decisions.approval
    kind = "Report" if subject.names.are_shown else "Anonymised report"
    text = (
        f"{kind} of {date_in_words(date.today())} on the marking of "
        f"{counted(len(sitting.examinees), 'examinee')} by {counted(sitting.rater_count, 'rater')}."
    )
    return (
        f"{text}\nThe grades were approved on {date_in_words(approval.day)}." if approval else text
    )


def _grounds(subject: Subject, lines: int) -> list[tuple[str, str]]:
    """The board's own reason for its decision, and the advice that it had."""
    analysis, policy = subject.analysis, subject.analysis.exam.policy
    own = subject.names.private(policy.reason, "It is left out of this anonymised copy.")
    headline, reason = _advised(subject)
    advice = f"{headline}. {_cut(reason, lines)}"
    if policy.scheme != analysis.verdict.recommended and subject.is_advice_current:
        advice += " The decision departs from that advice."
    elif final.limit_sentences(analysis):
        advice += " Those figures are without the board's limits."
    grounds = [("The board's reason", _paragraphs(own, lines) or "None is recorded.")]
    if policy.scheme in analysis.verdict.unsuitable and not analysis.decisions.approval:
        grounds.insert(0, ("Warning", "The scheme that is adopted does not suit these marks."))
    return [*grounds, ("The advice", advice)]


def _paragraphs(text: str, lines: int) -> str:
    """Each on a line of its own, unless that would take more than the room for them."""
    each = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    needed = sum(math.ceil(measure.text_width(line, 10) / attention.LINE) for line in each)
    return "\n".join(each) if needed <= lines else _cut(text, lines)


def _outcome(subject: Subject) -> str:
    counts = subject.analysis.final.counts
    if counts.changed and not subject.adjusts:
        changed = f"{counts.changed:,} of the {counted(counts.awarded, 'grade')}"
        return f"No mark is adjusted. The board's overrides change {changed}."
    if subject.analysis.exam.grades and subject.adjusts and not counts.changed:
        scheme = scheme_label(subject.analysis.exam.policy.scheme)
        return f"The scheme is {scheme}. It changes none of the {counted(counts.awarded, 'grade')}."
    if subject.analysis.exam.grades:
        return final.policy_sentence(subject.analysis)
    scheme = scheme_label(subject.analysis.exam.policy.scheme)
    how = f"The scheme is {scheme}." if subject.adjusts else "No mark is adjusted."
    return f"{how} No cuts are set, so there are no grades."


def _advised(subject: Subject) -> tuple[str, str]:
    """The advice and its reason: as they were at the approval, if there is one."""
    analysis, approval = subject.analysis, subject.analysis.decisions.approval
    now = verdict.headline(analysis), analysis.verdict.reason
    headline, reason = approval.verdict if approval else now
    nameless = _IN_BRIEF[analysis.verdict.kind]
    if analysis.verdict.recommended != OPERATIONAL:
        effect = grades.change_sentence(analysis, analysis.verdict.recommended)
        nameless = f"The raters differ in leniency. {effect}"
    if reason != now[1]:  # those figures are of later marks
        nameless = "Its reasons are in the full report."
    return headline, subject.names.private(reason, nameless)


def _second_page(
    subject: Subject,
    matters: attention.Matters,
    signed: list[tuple[str, str]],
    letters: Mapping[Appendix, str],
    length: _Length,
) -> Outline:
    page = Outline()
    attention.write(page, matters, length.rows, length.lines, length.is_roomy)
    page.heading("How reliable the marking is")
    page.paragraph(_cut(" ".join(assurance.reliability_sentences(subject)), 8))
    page.heading("Who prepared, reviewed and approved it")
    page.points(signed)
    if subject.is_decided:
        page.paragraph(f"\nSigned for the board {'_' * 42}   Date {'_' * 18}")
    contents = (f"{letter}.\N{NO-BREAK SPACE}{each.value}" for each, letter in letters.items())
    page.heading("The appendices")
    if page.height + 5 * len(letters) < _ROOM:
        page.paragraph("\n".join(contents))
    else:
        page.small(" · ".join(contents))
    return page
