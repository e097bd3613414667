"""The sheets of grades that are to be awarded."""

from raterboard.analysis import Analysis
from raterboard.export.sheets import Book, Page
from raterboard.report import (
    details,
    final,
)


def final_sheet(book: Book, analysis: Analysis) -> None:
    own = details.headings(analysis.sitting)
    book.table_sheet("Final grades", lambda: final.final_blocks(analysis), as_typed=own)


def movers_sheet(book: Book, analysis: Analysis) -> None:
    if len(movers := final.movers(analysis)):
        table = details.with_details(movers, analysis.sitting)
        book.table_sheet("Who moves", table, as_typed=list(table.columns[movers.shape[1] :]))
    else:
        Page(book, "Who moves", [50, 50]).paragraph(final.policy_sentence(analysis))
