"""The files of each format. A format's libraries are imported only if it is asked for."""

from collections.abc import Collection
from functools import partial

from raterboard.analysis import Analysis
from raterboard.core.work import Progress
from raterboard.export.contents import Contents, zipped
from raterboard.export.text_files import csv_bytes, summary_json, write_table
from raterboard.plans.remarking import marks_wanted, remark_list
from raterboard.plans.replacing import replacement_marks
from raterboard.report.tables import TABLES
from raterboard.storage.review import review_of
from raterboard.storage.review_file import SUFFIX, review_bytes

FORMATS = ("csv", "xlsx", "pdf", "docx", "review")


def report_files(
    analysis: Analysis,
    formats: Collection[str],
    remarks: int | None = None,
    anonymise: bool = False,
) -> dict[str, Contents]:
    """Only the PDF and the Word file can be anonymised."""
    files: dict[str, Contents] = {"summary.json": lambda out: out.write(summary_json(analysis))}
    if "csv" in formats:
        files |= {f"{name}.csv": partial(write_table, name, analysis) for name in TABLES}
    if "xlsx" in formats:
        from raterboard.export.workbook import write_workbook

        files["report.xlsx"] = partial(write_workbook, analysis)
    if "pdf" in formats:
        from raterboard.export.paper import report_pdf

        files["report.pdf"] = lambda out: out.write(report_pdf(analysis, anonymise))
    if "docx" in formats:
        from raterboard.export.paper import report_docx

        files["report.docx"] = lambda out: out.write(report_docx(analysis, anonymise))
    if "review" in formats:
        files[f"review{SUFFIX}"] = lambda out: out.write(review_bytes(review_of(analysis)))
    if len(analysis.sitting.waiting):
        from raterboard.export.worksheets import worksheets

        wanted = replacement_marks(analysis)
        files["replacements.zip"] = zipped(worksheets(wanted, analysis.sitting))
    if remarks is not None:
        from raterboard.export.worksheets import worksheets

        files["remarks.csv"] = csv_bytes(remark_list(analysis, remarks))
        files["worksheets.zip"] = zipped(
            worksheets(marks_wanted(analysis, remarks), analysis.sitting)
        )
    return files


def sheet_files(
    analysis: Analysis, appeals: Collection[str], feedback: bool, progress: Progress
) -> dict[str, Contents]:
    """The sheets for examinees who appeal, and for every rater."""
    if not appeals and not feedback:
        return {}
    from raterboard.export.pdf.appeal import appeal_name, appeal_sheet
    from raterboard.export.pdf.feedback import feedback_sheets

    files: dict[str, Contents] = {appeal_name(who): appeal_sheet(analysis, who) for who in appeals}
    if feedback:
        files["feedback.zip"] = zipped(feedback_sheets(analysis, progress))
    return files
