"""`report.pdf`: the record for the board."""

from importlib.metadata import version

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, quoted
from raterboard.export.pdf import charts
from raterboard.export.pdf.document import Document
from raterboard.grading.results import OPERATIONAL
from raterboard.report import (
    alerts,
    applied,
    assumptions,
    colours,
    details,
    final,
    plans,
    raters,
    sign_off,
    summary,
    verdict,
    wrong_grades,
)
from raterboard.schemes import SCHEMES

_MOST_MOVERS = 120
_MOST_RATERS = 45
_MOST_CENTRES = 12
_MOST_CHARTS = 6
_MOST_SLIPS = 10
_MOST_ALERTS = 10
_MOST_DEDUCTIONS = 30
_MOST_REMARKS = 30
_METHOD = (
    "A mark differs from what an essay deserves for two reasons. A rater may be lenient or severe "
    "with everyone, which is their leniency. And any rater judges one script a little differently "
    "from the next, which is inconsistency. Leniency can be measured and taken off. Inconsistency "
    "cannot: only more marks for each script reduce it.",
    "Leniency shows in essays that several raters marked. A rater's average shows it too, but only "
    "if scripts were dealt at random, since a rater with abler examinees has a higher average "
    "without being lenient. Adjusting is recommended only where the raters are shown to differ and "
    "fewer grades would be wrong, and by a scheme whose assumptions these marks do not contradict.",
    "Each mark is adjusted on its own, and stays within the scale. An agreed mark moves by the "
    "mean of its raters' adjustments. An adjudicator's final mark and a blank answer are never "
    "adjusted. Nor are full marks, except on a scale of up to six marks whose top is not crowded. "
    "The composite is the sum of each part's score times its weight, and earns a grade if it "
    "reaches that grade's cut. A change in the composite is rounded to the step in which that "
    "examinee's composite can move, so an adjustment too small to see moves no grade.",
)


def record(analysis: Analysis) -> bytes:
    title = analysis.decisions.title.name or analysis.exam.name or "Rater report"
    document = Document(title, f"{title} · Raterboard {version('raterboard')}")
    document.title(title)
    document.paragraph(summary.size_sentence(analysis))
    for section in (
        _verdict,
        _policy,
        _moves,
        _remarks,
        _deductions,
        _schemes,
        _raters,
        _method,
        _history,
        _provenance,
    ):
        section(document, analysis)
    return document.pdf()


def _verdict(document: Document, analysis: Analysis) -> None:
    for finding in analysis.findings_that_are(grave=True):
        document.callout("Check this first", finding)
    if len(slips := assumptions.suspects(analysis.fit)):
        _first_of(document, slips, _MOST_SLIPS, "probable slips")
    if len(raised := alerts.with_standing(analysis.fit)):
        _first_of(document, raised.drop(columns="since"), _MOST_ALERTS, "alerts on raters")
    if approval := analysis.decisions.approval:
        headline, reason = approval.verdict
        document.callout(f"The advice when approved: {headline}", reason)
    else:
        document.callout(f"The advice: {verdict.headline(analysis)}", analysis.verdict.reason)
    document.paragraph(verdict.error_sentence(verdict.error_sources(analysis)))


def _policy(document: Document, analysis: Analysis) -> None:
    document.heading("The policy")
    document.callout("The grades to be awarded", final.policy_sentence(analysis))
    if wrong := wrong_grades.policy_sentences(analysis):
        document.paragraph(" ".join(wrong))
    chosen, recommended = analysis.exam.policy.scheme, analysis.verdict.recommended
    if chosen != recommended and not analysis.decisions.approval:
        document.paragraph(
            f"That is not the recommendation, which is: {summary.scheme_label(recommended)}."
        )
    document.facts(final.policy_facts(analysis))
    document.heading("Approval")
    for sentence in sign_off.sign_off_sentences(analysis):
        document.paragraph(sentence)
    if len(overrides := final.overrides(analysis)):
        document.heading("Overrides")
        document.table(overrides)


def _moves(document: Document, analysis: Analysis) -> None:
    if not analysis.exam.grades:
        return
    document.heading("The grades that move")
    by_grade, movers = final.by_grade(analysis), final.movers(analysis)
    document.table(by_grade)
    if movers.empty:
        return
    moves = by_grade.set_index("operational_grade").rename(
        columns={"down": "Go down", "up": "Go up"}
    )
    fills = {"Go down": colours.DOWN, "Go up": colours.UP}
    charts.bars(document, moves, fills, "Examinees who move, by their grade as marked")
    if len(centres := final.by_centre(analysis)):
        centres = centres[centres["centre"] != final.NO_CENTRE]
        _first_of(document, centres, _MOST_CENTRES, "centres with the largest net move")
    _first_of(
        document, movers, _MOST_MOVERS if len(movers) <= _MOST_MOVERS else 30, "examinees who move"
    )


def _remarks(document: Document, analysis: Analysis) -> None:
    if len(table := plans.effect_of_remarks(analysis)):
        document.heading("What the re-marks changed")
        document.paragraph(plans.remarks_sentence(table))
        if len(moved := table[table["grade_went"] != ""].drop(columns=["grade_went", "gain"])):
            _first_of(document, moved, _MOST_REMARKS, "re-marks of examinees whose grade moved")


def _deductions(document: Document, analysis: Analysis) -> None:
    if sentence := details.deduction_sentence(analysis):
        document.heading("Deductions")
        document.paragraph(sentence)
        table = details.deductions(analysis)
        _first_of(document, table, _MOST_DEDUCTIONS, "examinees who have one")


def _first_of(document: Document, table: pd.DataFrame, most: int, what: str) -> None:
    cut = f"The first {most} of {len(table):,}" if len(table) > most else "The"
    document.caption(f"{cut} {what}:")
    document.table(table.head(most))
    if len(table) > most and "centre" not in table:
        document.small("The workbook and the CSV files have them all.")


def _schemes(document: Document, analysis: Analysis) -> None:
    document.heading("What each scheme would do")
    document.paragraph(verdict.dealing_sentence(analysis.fit))
    if analysis.fit.outcomes:
        document.table(summary.main_effects(analysis))
    for objection in wrong_grades.about_pulling(analysis) + summary.objections(analysis):
        document.small(objection)


def _raters(document: Document, analysis: Analysis) -> None:
    table = final.recorded_raters(analysis).dropna(subset="leniency")
    if table.empty:
        return
    document.heading("The raters")
    document.caption(
        f"Leniency under {summary.scheme_label(table['scheme'].iloc[0])}, with 95% intervals where "
        "the scheme has them. Above 0, a rater is more generous than the average rater."
        + (" These are the estimates as approved." if analysis.decisions.approval else "")
    )
    table = table.sort_values("leniency", ascending=False, kind="stable")
    items = list(analysis.exam.items)
    for item in [item for item in items if (table["item"] == item).any()][:_MOST_CHARTS]:
        own = table[table["item"] == item]
        axis = f"Leniency on item {quoted(item)} (points), {counted(len(own), 'rater')}"
        charts.intervals(document, own, axis)
    what = "raters"
    if len(table) > _MOST_RATERS:
        clear = table[table["reading"].isin([raters.LENIENT, raters.SEVERE])]
        table = clear.sort_values("leniency", key=abs, ascending=False, kind="stable")
        what = "raters who are clearly lenient or severe, the furthest from the average first"
    if len(table):
        _first_of(document, table.drop(columns="scheme"), _MOST_RATERS, what)


def _method(document: Document, analysis: Analysis) -> None:
    document.heading("The method")
    for paragraph in _METHOD:
        document.paragraph(paragraph)
    for name in dict.fromkeys([analysis.exam.policy.scheme, analysis.verdict.recommended]):
        if name != OPERATIONAL and name in SCHEMES:
            document.paragraph(f"{summary.scheme_label(name)}: {SCHEMES[name].description}")
    document.caption(assumptions.checks_sentence(analysis))
    document.table(assumptions.checks_table(analysis))
    document.caption("The parts of the composite, and the marking rules:")
    document.table(applied.part_table(analysis))
    document.table(applied.rule_table(analysis))


def _history(document: Document, analysis: Analysis) -> None:
    if len(history := sign_off.history_table(analysis.decisions.history)):
        document.heading("The history of this sitting")
        document.table(history)


def _provenance(document: Document, analysis: Analysis) -> None:
    if findings := analysis.findings_that_are(grave=False):
        document.heading("Findings about the data")
        for finding in findings:
            document.small(finding)
    document.heading("What this was made from")
    document.caption(
        f"Raterboard {version('raterboard')}, and the files with these SHA-256 checksums:"
    )
    for checksum in analysis.inputs:
        document.small(f"{checksum.name}\n{checksum.sha256}")
    if not analysis.inputs:
        document.small("None: the marks were given as a data frame.")
