"""The History page: who changed what, and when."""

from raterboard.core.wording import counted
from raterboard.dashboard import widgets
from raterboard.dashboard.hosting.seat import Seat
from raterboard.report.sign_off import history_table

_AT_FIRST = 50


def show(seat: Seat) -> None:
    history = seat.view.kept.history
    if not history:
        widgets.lead("This page will show who changed what and when, once marks are in.")
        return
    widgets.lead(
        f"The history has {counted(len(history), 'entry', 'entries')}, the latest first. It "
        "cannot be edited, and it goes into the report, the workbook and the saved review."
    )
    table = history_table(history)[::-1]
    widgets.prose_table(table[:_AT_FIRST])
    if len(table) > _AT_FIRST:
        widgets.section(
            "Earlier entries", "earlier", lambda: widgets.prose_table(table[_AT_FIRST:])
        )
