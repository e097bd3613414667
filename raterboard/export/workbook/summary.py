"""The sheet on which the workbook opens."""

from raterboard.analysis import Analysis
from raterboard.core.wording import named
from raterboard.export.sheets import Book, Page
from raterboard.grading.results import OPERATIONAL
from raterboard.report import (
    details,
    final,
    plans,
    raters,
    reliability,
    stops,
    summary,
    verdict,
    wrong_grades,
)
from raterboard.report.linkage import linkage_of
from raterboard.report.sign_off import sign_off_sentences

_WIDTHS = [22, 30, 17, *[12] * 7]
_GUIDE = (
    'The grades to be awarded are on "Final grades", and "Who moves" has those that differ from '
    'the grades as marked. The sheets with grey tabs, such as "Grade changes", show what other '
    "schemes would give. Nobody is awarded those."
)


def summary_sheet(book: Book, analysis: Analysis) -> None:
    page = Page(book, "Summary", _WIDTHS)
    page.title(analysis.decisions.title.name or analysis.exam.name or "Rater report")
    if analysis.exam.board:
        page.paragraph(analysis.exam.board)
    page.paragraph(summary.size_sentence(analysis))
    page.paragraph(_GUIDE)
    for finding in analysis.findings_that_are(grave=True):
        page.paragraph(finding, bold=True, font_color="#B3261E")
    _awarded(page, analysis)

    page.heading(f"The advice: {verdict.headline(analysis)}")
    page.paragraph(analysis.verdict.reason)
    if final.limit_sentences(analysis) and analysis.verdict.recommended != OPERATIONAL:
        page.paragraph("Those figures are for the scheme alone, without the policy's limits.")
    page.paragraph(verdict.error_sentence(verdict.error_sources(analysis)))
    page.heading("How reliable the marking is")
    page.paragraph(" ".join(reliability.headline(analysis)))
    _raters(page, analysis)
    if findings := analysis.findings_that_are(grave=False):
        page.heading("Findings about the data")
        for finding in findings:
            page.paragraph(finding)


def _awarded(page: Page, analysis: Analysis) -> None:
    page.heading("The grades to be awarded")
    decision = [final.policy_sentence(analysis), *final.limit_sentences(analysis)]
    decision.append(final.moved_cuts_sentence(analysis.exam))
    page.paragraph(" ".join(filter(None, decision)), bold=True)
    if reason := analysis.exam.policy.reason:
        page.paragraph(f"The board's reason: {' '.join(reason.split())}")
    page.paragraph(" ".join(sign_off_sentences(analysis)))
    if len(remarked := plans.effect_of_remarks(analysis)):
        page.paragraph(plans.remarks_sentence(remarked))
    if deducted := details.deduction_sentence(analysis):
        page.paragraph(deducted)
    if analysis.exam.grades:
        table = final.by_grade(analysis)
        marked, held = table["examinees"], table["finally_holding"]
        table["marked_percent"] = 100 * marked / max(marked.sum(), 1)
        page.table(table.assign(awarded_percent=100 * held / max(held.sum(), 1)))
    if wrong := wrong_grades.policy_sentences(analysis):
        page.paragraph(" ".join(wrong))


def _raters(page: Page, analysis: Analysis) -> None:
    fit = analysis.fit
    if stopped := stops.stop_sentences(analysis):
        page.heading("Stopped raters")
        for sentence in stopped:
            page.paragraph(sentence)
    page.heading("How the raters are linked")
    by_item(page, {i.name: linkage_of(fit, i.name).sentence for i in analysis.sitting.items})
    if shown := summary.suitable_schemes(analysis)[:1]:
        page.heading(f"How lenient they are, under {summary.scheme_label(shown[0])}")
        items = fit.outcomes[shown[0]].adjustments
        by_item(page, {i: raters.leniency_sentence(fit, i, shown[0]) for i in items})


def by_item(page: Page, sentences: dict[str, str]) -> None:
    """Each sentence once, with the items that it is true of."""
    for sentence in dict.fromkeys(sentences.values()):
        items = [item for item, text in sentences.items() if text == sentence]
        page.paragraph(
            sentence if len(items) == len(sentences) else f"For {named('item', items)}: {sentence}"
        )
