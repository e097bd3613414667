"""Examinees' details and deductions, as the results show them."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.blocks import as_text
from raterboard.core.sitting import Sitting
from raterboard.core.wording import counted, in_points
from raterboard.intake.values import squeezed
from raterboard.report.columns import column

_OURS = ("examinee", "grade", "composite", "basis", "as_marked", "deduction")


def headings(sitting: Sitting) -> list[str]:
    """Each detail's own, unless a spreadsheet or a database could take it for one of ours."""
    ours = {squeezed(text) for name in _OURS for text in (name, column(name).title)}
    taken = ours | set(map(squeezed, sitting.details.columns))
    shown = []
    for heading in sitting.details.columns:
        if squeezed(heading) in ours:
            while squeezed(heading) in taken:
                heading += " (detail)"
        shown.append(heading)
    return shown


def with_details(table: pd.DataFrame, sitting: Sitting) -> pd.DataFrame:
    """A table of examinees, followed by their names and other details."""
    titles = [f"{h} (detail)" if h in table else h for h in headings(sitting)]
    if not titles:
        return table
    own = sitting.details.set_axis(titles, axis="columns")
    own = as_text(own.take(sitting.positions_of(table["examinee"])))
    return pd.concat([table, own.set_axis(table.index)], axis="columns")


def details_of(sitting: Sitting, who: int) -> list[str]:
    """A sentence with one examinee's details, if they have any."""
    own = sitting.details.iloc[who].dropna()
    return [" · ".join(f"{heading}: {text}" for heading, text in own.items())] if len(own) else []


def deduction_sentence(analysis: Analysis) -> str | None:
    """None if nobody has a deduction."""
    points = analysis.sitting.deduction
    if points is None or not points.any():
        return None
    given = points[points > 0]
    least, most = float(given.min()), float(given.max())
    size = in_points(most) if least == most else f"up to {in_points(most)}"
    way = "As low is good, it is added to" if analysis.exam.low_is_good else "It is taken off"
    return (
        f"{counted(len(given), 'examinee')} {'has' if len(given) == 1 else 'have'} a deduction of "
        f"{size}. {way} the composite once, after any adjustment."
    )


def deductions(analysis: Analysis) -> pd.DataFrame:
    """The examinees who have a deduction, with their composites under the policy."""
    points, final = analysis.sitting.deduction, analysis.final
    if points is None:
        return pd.DataFrame()
    who = np.flatnonzero(points)
    table = {
        "examinee": analysis.sitting.examinees.take(who),
        "before_deduction": final.results.unrounded[who].values,
        "deduction": points[who],
        "final_composite": final.composite[who],
    }
    if analysis.exam.grades:
        awarded = final.table(who)
        table |= {"final_grade": awarded["grade"], "basis": awarded["basis"]}
    return as_text(pd.DataFrame(table))
