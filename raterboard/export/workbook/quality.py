"""The sheets on how far the grades can be trusted: reliability, boundaries, groups and flags."""

from raterboard.analysis import Analysis
from raterboard.core.wording import quoted
from raterboard.export.sheets import Book, Page
from raterboard.export.workbook.summary import by_item
from raterboard.report import (
    boundaries,
    flags,
    groups,
    reliability,
)

_WIDTHS = [26, 22, *[15] * 6]


def reliability_sheet(book: Book, analysis: Analysis) -> None:
    page = Page(book, "Reliability", _WIDTHS)
    page.title("How reliable the marking is")
    page.paragraphs(reliability.headline(analysis), reliability.scope(analysis))
    if len(table := reliability.by_grade(analysis)):
        page.heading("For each grade")
        page.table(table)
        page.heading("At each boundary")
        page.table(reliability.by_boundary(analysis))
    if sentences := reliability.second_mark_sentences(analysis):
        page.heading("A second mark for everyone")
        page.paragraphs(sentences)


def boundaries_sheet(book: Book, analysis: Analysis) -> None:
    if len(table := boundaries.near_each(analysis)):
        page = Page(book, "Boundaries", _WIDTHS)
        page.title("If a boundary moved")
        page.paragraphs([boundaries.headline(analysis)], boundaries.provisos(analysis))
        page.table(table)


def groups_sheet(book: Book, analysis: Analysis) -> None:
    columns = groups.moved_columns(analysis)
    if not columns and not analysis.evenness.groupings:
        return
    page = Page(book, "Groups", _WIDTHS)
    page.title("Even treatment of groups")
    page.paragraphs([groups.headline(analysis)], groups.evidence_sentences(analysis))
    page.paragraph(groups.PRIVACY)
    if len(table := groups.uneven_raters(analysis)):
        page.heading("Raters who treat a group differently")
        page.table(table)
    for column in columns:
        page.heading(f"How the grades to be awarded move, by {quoted(column)}")
        page.paragraph(groups.moves_sentence(analysis, column))
        if analysis.final.counts.changed and len(table := groups.moves(analysis, column)):
            page.table(table)
        if column in groups.tested_columns(analysis):
            page.heading(f"The share of each group that has each grade, by {quoted(column)}")
            page.table(groups.grade_shares(analysis, column))


def flags_sheet(book: Book, analysis: Analysis) -> None:
    fit, page = analysis.fit, Page(book, "Flags", [18, 14, 12, 130])
    page.title("Flags on raters")
    by_item(
        page, {item.name: flags.flag_sentence(analysis, item.name) for item in fit.sitting.items}
    )
    if len(table := flags.flag_table(analysis)):
        page.table(table)
