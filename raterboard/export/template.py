"""An empty workbook to type marks into."""

import io
from datetime import datetime

from raterboard.core.item import ROLE_NAMES
from raterboard.export.sheets import MOST_ROWS, Page, new_book

_SHEETS = {
    "Marks": ("examinee", "item", "rater", "score", "role", "position", "date"),
    "Examinees": ("examinee", "centre", "objective", "grade"),
}
_GUIDE = (
    "On the Marks sheet, give each rating a row. Only examinee, rater and score are needed: "
    "delete the columns that you do not use.",
    "Item is the essay or question. Position is first marker, second marker, supervisor and so on.",
    "Leave role empty for an ordinary mark. Use check for a blind second mark that does not count, "
    "remark for one that does, agreed for the mark that the raters settled on, final for an "
    "adjudicator's, seed for a script that tests raters, and definitive for a seed's right mark.",
    "Type absent for an examinee who did not sit an item. That is not the same as 0.",
    "The Examinees sheet is optional: the school or centre, a multiple-choice score, and the "
    "grade that was awarded.",
)


def template() -> bytes:
    out = io.BytesIO()
    with new_book(out, created=datetime(2026, 6, 1)) as book:
        # As text, an id such as 007 keeps its zeros.
        styles = {"score": "General", "objective": "General", "date": "yyyy-mm-dd"}
        for name, headings in _SHEETS.items():
            sheet = book.sheet(name)
            sheet.freeze_panes(1, 0)
            for column, heading in enumerate(headings):
                style = book.format(num_format=styles.get(heading, "@"))
                sheet.set_column(column, column, 16, style)
                sheet.write(0, column, heading, book.format(bold=True, bottom=1))
                if heading == "role":
                    choices = {"validate": "list", "source": list(ROLE_NAMES)}
                    sheet.data_validation(1, column, MOST_ROWS, column, choices)
        page = Page(book, "Read me", [50, 50])
        page.title("Marks for Raterboard")
        for paragraph in _GUIDE:
            page.paragraph(paragraph)
    return out.getvalue()
