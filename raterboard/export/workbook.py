"""`report.xlsx`: the workbook for the board."""

import io

import pandas as pd
from xlsxwriter import Workbook

from raterboard.analysis import Analysis
from raterboard.api import Report
from raterboard.export.sheets import Book, Page
from raterboard.grading.results import OPERATIONAL
from raterboard.report import (
    examinees,
    final,
    flags,
    grades,
    raters,
    seeds,
    settings,
    summary,
    variances,
    verdict,
)
from raterboard.report.linkage import linkage_of
from raterboard.schemes import SCHEMES
from raterboard.wording import named

_WIDTHS = [14, 32, 17, 14, 14, 14, 14, 14]
_RATER_COLUMNS = ["item", "scheme", "rater", "reading", "leniency", "low", "high", "se", "n"]


def workbook(report: Report) -> bytes:
    analysis, out = report.analysis, io.BytesIO()
    # in_memory keeps the marks out of temporary files.
    with Workbook(out, {"in_memory": True}) as file:
        book = Book(file)
        _summary(Page(book, "Summary", _WIDTHS), analysis)
        _grade_changes(book, analysis)
        book.table_sheet("All grades", _all_grades(report))
        columns = list(dict.fromkeys([*_RATER_COLUMNS, *report.raters.columns]))
        estimates = _with_standing(report.raters.reindex(columns=columns), analysis)
        book.table_sheet("Raters", estimates, frozen_columns=4)
        _settings(Page(book, "Settings", [36, 34, *[14] * 7]), report)
        _evidence(Page(book, "Evidence", [16, 22, *[15] * 5]), analysis)
        if analysis.exam.grades:
            book.table_sheet("Final grades", report.final_grades)
        if len(overrides := final.overrides(analysis)):
            book.table_sheet("Overrides", overrides)
        _flags(book, report)
        if len(report.seeds):
            book.table_sheet("Seeds", report.seeds, frozen_columns=2)
        if len(otherwise := examinees.awarded_otherwise(analysis)):
            book.table_sheet("Awarded otherwise", otherwise)
        if analysis.comparisons:
            _cross_tables(Page(book, "Cross-tables", [22, *[12] * 10]), analysis)
    return out.getvalue()


def _summary(page: Page, analysis: Analysis) -> None:
    page.title(analysis.exam.name or "Rater report")
    page.paragraph(summary.size_sentence(analysis))
    for finding in (finding for finding in analysis.findings if finding.is_grave):
        page.paragraph(finding.text, bold=True, font_color="#B3261E")
    page.heading(verdict.headline(analysis))
    page.paragraph(analysis.verdict.reason, bold=True)
    page.paragraph(verdict.error_sentence(verdict.error_sources(analysis)))

    page.heading("The grades to be awarded")
    page.paragraph(" ".join([final.policy_sentence(analysis), *final.approval_sentences(analysis)]))

    page.heading("What each scheme would change")
    if analysis.fit.outcomes:
        page.table(summary.scheme_effects(analysis, with_operational=True))
    for objection in summary.objections(analysis):
        page.paragraph(objection)
    if not analysis.exam.grades:
        page.paragraph("No cuts were set, so there are composites but no grades.")

    page.heading("How the raters are linked")
    _by_item(
        page, {i.name: linkage_of(analysis.fit, i.name).sentence for i in analysis.sitting.items}
    )
    if shown := summary.suitable_schemes(analysis)[:1]:
        page.heading(f"How lenient they are, under {summary.scheme_label(shown[0])}")
        items = analysis.fit.outcomes[shown[0]].adjustments
        _by_item(page, {i: raters.leniency_sentence(analysis.fit, i, shown[0]) for i in items})
    if findings := [finding for finding in analysis.findings if not finding.is_grave]:
        page.heading("Findings about the data")
        for finding in findings:
            page.paragraph(finding.text)


def _evidence(page: Page, analysis: Analysis) -> None:
    fit = analysis.fit
    page.title("The evidence")
    if len(table := verdict.difference_table(fit)):
        page.heading("Do the raters differ?")
        page.table(table)
    if len(table := seeds.position_table(fit)):
        page.heading("Does a marker's position matter?")
        page.table(table)
    page.heading("Were the scripts dealt at random?")
    page.paragraph(verdict.dealing_sentence(fit))
    if len(table := verdict.dealing_table(fit)):
        page.table(table)
    page.heading("How well does each scheme predict second marks?")
    page.paragraph(verdict.held_out_sentence(fit))
    if len(table := verdict.held_out_table(fit)):
        page.table(_with_standing(table, analysis))
    if len(table := variances.variance_table(fit)):
        page.heading("Where the variation in marks comes from")
        page.table(table.drop(columns="note"))


def _with_standing(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """No scheme's results stand in the report without saying whether it is suitable."""
    standings = {name: verdict.standing(analysis, name) for name in analysis.results}
    table = table.copy()
    table.insert(
        list(table.columns).index("scheme") + 1, "standing", table["scheme"].map(standings)
    )
    return table


def _by_item(page: Page, sentences: dict[str, str]) -> None:
    """Each sentence once, with the items that it is true of."""
    for sentence in dict.fromkeys(sentences.values()):
        items = [item for item, text in sentences.items() if text == sentence]
        page.paragraph(
            sentence if len(items) == len(sentences) else f"For {named('item', items)}: {sentence}"
        )


def _grade_changes(book: Book, analysis: Analysis) -> None:
    tables = {name: examinees.movers(analysis, name) for name in summary.schemes_in_order(analysis)}
    if analysis.comparisons and any(map(len, tables.values())):
        moved = pd.concat(tables, names=["scheme", None]).reset_index("scheme")
        book.table_sheet("Grade changes", _with_standing(moved, analysis), frozen_columns=3)
    else:
        why = "No scheme changes a grade." if analysis.exam.grades else "No cuts were set."
        Page(book, "Grade changes", _WIDTHS).paragraph(why)


def _flags(book: Book, report: Report) -> None:
    fit, page = report.analysis.fit, Page(book, "Flags", [18, 14, 12, 130])
    page.title("Flags on raters")
    _by_item(page, {item.name: flags.flag_sentence(fit, item.name) for item in fit.sitting.items})
    if len(report.flags):
        page.table(report.flags)


def _all_grades(report: Report) -> pd.DataFrame:
    analysis = report.analysis
    kinds = ["composite", "grade"] if analysis.exam.grades else ["composite"]
    names = {"examinee": "examinee"}
    for scheme in [OPERATIONAL, *summary.schemes_in_order(analysis)]:
        mark = "_(unsuitable)" if scheme in analysis.verdict.unsuitable else ""
        names |= {f"{scheme}_{kind}": f"{scheme}{mark}_{kind}" for kind in kinds}
    table = report.grades[list(names)].rename(columns=names)
    if len(ungraded := examinees.ungraded(analysis)):
        table = table.assign(no_score_for=ungraded["no_score_for"])
    return table


def _settings(page: Page, report: Report) -> None:
    analysis = report.analysis
    page.title("Settings")
    page.paragraph(f"Made with Raterboard {report.summary['version']}.")
    page.heading("Parts of the composite")
    page.table(settings.part_table(analysis))
    if analysis.exam.grades:
        page.heading("The least composite for each grade")
        page.table(settings.cut_table(analysis))
    page.heading("Policy")
    for setting, value in final.policy_facts(analysis).items():
        page.paragraph(f"{setting}: {value}")
    page.heading("Rules")
    page.table(settings.rule_table(analysis))
    page.heading("Schemes")
    for name in summary.schemes_in_order(analysis):
        page.paragraph(f"{summary.scheme_label(name)}. {SCHEMES[name].description}")


def _cross_tables(page: Page, analysis: Analysis) -> None:
    page.title("Examinees by operational and adjusted grade")
    for name in summary.schemes_in_order(analysis):
        page.heading(summary.scheme_label(name, analysis.verdict.unsuitable))
        page.paragraph(grades.change_sentence(analysis, name))
        table = grades.cross_table(analysis, name).add_prefix("To ")
        page.table(table.rename_axis("operational_grade").reset_index())
