"""`report.xlsx`: the workbook for the board."""

import io

import pandas as pd
from xlsxwriter import Workbook

from raterboard.analysis import Analysis
from raterboard.api import Report
from raterboard.export.sheets import Book, Page
from raterboard.report import examinees, grades, raters, settings, summary, variances
from raterboard.report.linkage import linkage_of
from raterboard.schemes import SCHEMES
from raterboard.wording import named

_WIDTHS = [16, 32, 14, 14, 14, 14, 14, 14]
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
        book.table_sheet("Raters", report.raters.reindex(columns=columns), frozen_columns=3)
        _settings(Page(book, "Settings", [36, 34, *[14] * 7]), report)
        if analysis.comparisons:
            _cross_tables(Page(book, "Cross-tables", [22, *[12] * 10]), analysis)
    return out.getvalue()


def _summary(page: Page, analysis: Analysis) -> None:
    page.title(analysis.exam.name or "Rater report")
    page.paragraph(summary.size_sentence(analysis))
    page.heading("Recommendation")
    page.paragraph(analysis.verdict.reason, bold=True)

    page.heading("What each scheme would change")
    if analysis.fit.outcomes:
        page.table(summary.scheme_effects(analysis))
    if not analysis.exam.grades:
        page.paragraph("No cuts were set, so there are composites but no grades.")
    for name, reason in analysis.fit.unavailable.items():
        page.paragraph(f"{summary.scheme_label(name)} is unavailable. {reason}")

    page.heading("How the raters are linked")
    _by_item(
        page, {i.name: linkage_of(analysis.fit, i.name).sentence for i in analysis.sitting.items}
    )
    if shown := summary.schemes_in_order(analysis)[:1]:
        page.heading(f"How lenient they are, under {summary.scheme_label(shown[0])}")
        items = analysis.fit.outcomes[shown[0]].adjustments
        _by_item(page, {i: raters.leniency_sentence(analysis.fit, i, shown[0]) for i in items})
    if analysis.findings:
        page.heading("Findings about the data")
        for finding in analysis.findings:
            page.paragraph(finding.text)
    if len(table := variances.variance_table(analysis.fit)):
        page.heading("Where the variation in marks comes from")
        page.table(table.drop(columns="note"))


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
        book.table_sheet("Grade changes", moved, frozen_columns=2)
    else:
        why = "No scheme changes a grade." if analysis.exam.grades else "No cuts were set."
        Page(book, "Grade changes", _WIDTHS).paragraph(why)


def _all_grades(report: Report) -> pd.DataFrame:
    table = report.grades
    if not report.analysis.exam.grades:
        table = table.loc[:, ~table.columns.str.endswith("_grade")]
    if len(ungraded := examinees.ungraded(report.analysis)):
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
    page.heading("Rules")
    page.table(settings.rule_table(analysis))
    page.heading("Schemes")
    for name in summary.schemes_in_order(analysis):
        page.paragraph(f"{summary.scheme_label(name)}. {SCHEMES[name].description}")


def _cross_tables(page: Page, analysis: Analysis) -> None:
    page.title("Examinees by operational and adjusted grade")
    for name in summary.schemes_in_order(analysis):
        page.heading(summary.scheme_label(name))
        page.paragraph(grades.change_sentence(analysis, name))
        table = grades.cross_table(analysis, name).add_prefix("To ")
        page.table(table.rename_axis("operational_grade").reset_index())
