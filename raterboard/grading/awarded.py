"""The grades in the file against the computed ones: a check on the weights, cuts and rounding."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from raterboard.core.arrays import Mask
from raterboard.core.findings import Finding
from raterboard.core.wording import counted, named
from raterboard.grading.results import Grader
from raterboard.intake.values import squeezed


def disagreeing(grader: Grader) -> Mask:
    """The examinees who were awarded a grade other than their operational one."""
    awarded, rules = grader.sitting.awarded, grader.exam.grades
    if awarded is None or rules is None:
        return np.zeros(len(grader.sitting.examinees), dtype=bool)
    codes, distinct = pd.factorize(awarded)
    position = {squeezed(label): n for n, label in enumerate(rules.labels)}
    # A word that is no label, such as "absent", agrees with having no grade.
    given = np.array([position.get(squeezed(word), -1) for word in distinct])[codes]
    return np.asarray((awarded != "") & (given != grader.operational.grade))


def about_awarded(grader: Grader) -> Iterator[Finding]:
    awarded, rules = grader.sitting.awarded, grader.exam.grades
    if awarded is None:
        return
    given = counted(int((awarded != "").sum()), "awarded grade")
    if rules is None:
        text = f"The file has {given}. Set the grades and cuts, and they will be checked."
        yield Finding("awarded-unchecked", text)
    elif (wrong := disagreeing(grader)).any():
        text = (
            f"The computed grade differs from {wrong.sum():,} of the file's {given}: see "
            f"{named('examinee', grader.sitting.examinees[wrong])}. Check the weights, cuts and "
            "rounding before relying on any other figure."
        )
        labels = set(map(squeezed, rules.labels))
        if unknown := [word for word in pd.unique(awarded[wrong]) if squeezed(word) not in labels]:
            text += f" The settings have no {named('grade', unknown)}."
        yield Finding("awarded-differ", text)
    else:
        yield Finding("awarded-agree", f"The computed grades equal the file's {given}.")
