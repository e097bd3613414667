"""The re-marks that put most grades right, and who should give them.

`readings` says what could be re-marked and `remarkers` by whom. `returning` gives the marks that
might come back. `rescoring` and `regrading` give the grade that each would bring under the rules in
`awarding`, and `ranking` the expected gain. `listing` makes the tables.
"""

from raterboard.plans.remarking.listing import (
    expected_moves,
    gains,
    marks_wanted,
    remark_list,
    risk,
    usual_budget,
    why_no_risk,
    yield_curve,
)

__all__ = [
    "expected_moves",
    "gains",
    "marks_wanted",
    "remark_list",
    "risk",
    "usual_budget",
    "why_no_risk",
    "yield_curve",
]
