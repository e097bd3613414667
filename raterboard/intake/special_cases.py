"""Details that mark out a resit or late work, which many boards cap or penalise."""

from collections.abc import Iterator

import pandas as pd

from raterboard.core.findings import Finding
from raterboard.core.wording import counted, quoted
from raterboard.intake.layout.words import ATTEMPTS, DEDUCTIONS, parse
from raterboard.intake.values import YES, in_any_case

COUNTS_IN_FULL = "counts-in-full"
_WORDS = ATTEMPTS | DEDUCTIONS | {"late", "cap", "capped"}


def about_special_cases(details: pd.DataFrame, has_deductions: bool) -> Iterator[Finding]:
    """Such as Y under "Resit", or "Resit" under "Status". A detail changes no grade here."""
    words = _WORDS - DEDUCTIONS - {"late"} if has_deductions else _WORDS
    for heading, cells in details.items():
        wanted = {*words, *YES} if parse(str(heading)).words & words else words - {"cap"}
        found = cells[cells.isin(in_any_case(*wanted))]
        if len(found):
            text = (
                f"There is {quoted(found.iloc[0])} under {quoted(heading)} for "
                f"{counted(len(found), 'examinee')}, whose marks count in full. If your rules cap "
                "or penalise them, override their grades or add a column of deductions."
            )
            yield Finding(COUNTS_IN_FULL, text)
