"""The sheets of grades that are to be awarded."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Rows
from raterboard.core.blocks import Blocks, coded, slices
from raterboard.export.sheets import Book, Page
from raterboard.report import details, final, group_moves


def final_sheet(book: Book, analysis: Analysis) -> None:
    def blocks() -> Blocks:
        each = zip(
            final.final_blocks(analysis), slices(len(analysis.sitting.examinees)), strict=True
        )
        return (_with_centres(table, analysis, rows) for table, rows in each)

    book.table_sheet("Final grades", blocks, as_typed=details.headings(analysis.sitting))


def movers_sheet(book: Book, analysis: Analysis) -> None:
    if len(movers := final.movers(analysis)):
        table = details.with_details(movers, analysis.sitting)
        table = _with_centres(table, analysis, analysis.sitting.positions_of(movers["examinee"]))
        book.table_sheet("Who moves", table, as_typed=list(table.columns[movers.shape[1] :]))
    else:
        Page(book, "Who moves", [50, 50]).paragraph(final.policy_sentence(analysis))


def _with_centres(table: pd.DataFrame, analysis: Analysis, who: Rows) -> pd.DataFrame:
    """A table of these examinees, followed by their centres if any is known."""
    sitting, title = analysis.sitting, group_moves.centre_column(analysis)
    if sitting.centre is None or title is None:
        return table
    return table.assign(**{title: coded(sitting.centres[1:], sitting.centre[who] - 1)})
