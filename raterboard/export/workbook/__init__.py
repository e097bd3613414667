"""`report.xlsx`: the workbook for the board. What is to be awarded comes first."""

from typing import IO

from raterboard.analysis import Analysis
from raterboard.export.sheets import new_book
from raterboard.export.workbook import awarded, comparisons, quality, summary, workings
from raterboard.report import alerts, assumptions, details, examinees, final, plans, stops
from raterboard.report.sign_off import history_table


def write_workbook(analysis: Analysis, out: IO[bytes]) -> None:
    with new_book(out) as book:
        summary.summary_sheet(book, analysis)
        awarded.final_sheet(book, analysis)
        awarded.movers_sheet(book, analysis)
        comparisons.comparison_sheets(book, analysis)
        quality.reliability_sheet(book, analysis)
        quality.boundaries_sheet(book, analysis)
        quality.groups_sheet(book, analysis)
        quality.flags_sheet(book, analysis)
        lists = {
            "Alerts": alerts.with_standing(analysis.fit),
            "Waiting": stops.waiting_table(analysis).rename(columns={"rater": "suggested_rater"}),
            "Probable slips": assumptions.suspects(analysis.fit),
            "Re-marks": plans.effect_of_remarks(analysis),
            "Deductions": details.deductions(analysis),
            "Overrides": final.overrides(analysis),
            "Awarded otherwise": examinees.awarded_otherwise(analysis),
            "History": history_table(analysis.decisions.history),
        }
        for name, table in lists.items():
            if len(table):
                book.table_sheet(name, table)
        workings.working_sheets(book, analysis)


def write_final_grades(analysis: Analysis, out: IO[bytes]) -> None:
    """That one sheet, as a workbook of its own."""
    with new_book(out) as book:
        awarded.final_sheet(book, analysis)
