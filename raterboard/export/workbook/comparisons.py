"""The sheets that compare the schemes. None of them is what will be awarded."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Rows
from raterboard.core.blocks import Blocks, repeated, slices
from raterboard.export.sheets import Book, Page
from raterboard.grading.results import OPERATIONAL
from raterboard.report import (
    examinees,
    final,
    grades,
    summary,
    verdict,
    wrong_grades,
)

_WARNING = (
    'This sheet, "Grade changes", "All grades" and "Cross-tables" show what each scheme would do '
    "on its own, with no cap, no override and no other limit of the policy. The grades to be "
    'awarded are on "Final grades".'
)


def comparison_sheets(book: Book, analysis: Analysis) -> None:
    with book.labelled("For comparison only: these are not the grades to be awarded"):
        _overview(Page(book, "Comparisons", [22, 32, 17, *[12] * 8]), analysis)
        _grade_changes(book, analysis)
        book.table_sheet("All grades", lambda: _all_grades(analysis))
        if analysis.comparisons:
            _cross_tables(Page(book, "Cross-tables", [22, *[12] * 10]), analysis)


def _overview(page: Page, analysis: Analysis) -> None:
    page.title("Comparisons of schemes, which nobody is awarded")
    page.paragraph(_WARNING, bold=True)
    page.heading("What each scheme would change")
    if analysis.fit.outcomes:
        page.table(summary.scheme_effects(analysis, with_operational=True))
    for objection in wrong_grades.about_pulling(analysis) + summary.objections(analysis):
        page.paragraph(objection)
    if not analysis.exam.grades:
        page.paragraph("No cuts were set, so there are composites but no grades.")


def _awarded(analysis: Analysis, rows: Rows) -> pd.Categorical:
    """To stand beside any scheme's grade, so that nobody takes one for the other."""
    return final.labelled(analysis, analysis.final.grade[rows])


def _grade_changes(book: Book, analysis: Analysis) -> None:
    def blocks() -> Blocks:
        for name in summary.schemes_in_order(analysis):
            who = examinees.moving(analysis, name)
            for rows in slices(len(who)):
                table = examinees.moves(analysis, name, who[rows])
                about = {"scheme": name, "standing": verdict.standing(analysis, name)}
                keys = {key: repeated(text, len(table)) for key, text in about.items()}
                table = table.assign(**keys)[[*keys, *table.columns]]
                yield table.assign(grade_to_be_awarded=_awarded(analysis, who[rows]))

    if any(comparison.changed for comparison in analysis.comparisons.values()):
        book.table_sheet("Grade changes", blocks, frozen_columns=3)
    else:
        why = "No scheme changes a grade." if analysis.exam.grades else "No cuts were set."
        Page(book, "Grade changes", [50, 50]).paragraph(why)


def _all_grades(analysis: Analysis) -> Blocks:
    kinds = ["composite", "grade"] if analysis.exam.grades else ["composite"]
    names = {"examinee": "examinee"}
    for scheme in [OPERATIONAL, *summary.schemes_in_order(analysis)]:
        suffix = "_(unsuitable)" if scheme in analysis.verdict.unsuitable else ""
        names |= {f"{scheme}_{kind}": f"{scheme}{suffix}_{kind}" for kind in kinds}
    if analysis.sitting.deduction is not None:
        names["deduction"] = "deduction"
    lacking, start = examinees.ungraded(analysis)["no_score_for"], 0
    for block in examinees.grades(analysis):
        table = block[list(names)].rename(columns=names).set_axis(block.index + start)
        if len(lacking):
            table = table.assign(no_score_for=lacking)
        if analysis.exam.grades:
            rows = slice(start, start + len(block))
            table = table.assign(grade_to_be_awarded=_awarded(analysis, rows))
        yield table
        start += len(block)


def _cross_tables(page: Page, analysis: Analysis) -> None:
    page.title("Examinees by grade as marked and as adjusted")
    for name in summary.schemes_in_order(analysis):
        page.heading(summary.scheme_label(name, analysis.verdict.unsuitable))
        page.paragraph(grades.change_sentence(analysis, name))
        table = grades.cross_table(analysis, name).add_prefix("To ")
        page.table(table.rename_axis("operational_grade").reset_index())
