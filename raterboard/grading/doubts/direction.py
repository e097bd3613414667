"""Grades whose names run the other way from the scale, as when a fail needs the most points."""

import re
from collections.abc import Sequence

from raterboard.core.exam import Exam, Policy
from raterboard.core.findings import Answer, Finding, Problem, SettingPlace
from raterboard.core.wording import quoted
from raterboard.grading.results import Grader
from raterboard.intake.values import squeezed

_FAIL, _PASS, _MERIT, _TOP = range(4)
_NAMES = {
    _FAIL: "fail, failed, f, fx, u, unclassified, ungraded, unsatisfactory, insufficient, poor, "
    "inadequate, not achieved, not passed, no pass, nicht bestanden, nicht ausreichend, "
    "nicht genügend, ungenügend, mangelhaft, onvoldoende, insuffisant, ajourné, échec, suspenso, "
    "insuficiente, reprobado, insufficiente, underkänd, hylätty",
    _PASS: "pass, passed, sufficient, satisfactory, achieved, third, bestanden, ausreichend",
    _MERIT: "merit, good, gut",
    _TOP: "distinction, excellent, outstanding, first, 1st, very good, sehr gut, a*, a+",
}
_STANDING = {squeezed(name): rank for rank, names in _NAMES.items() for name in names.split(",")}
_SHORT_SCALE = 10  # marks that run from best to worst seldom go further


def direction_question(grader: Grader, policy: Policy) -> list[Problem]:
    """Asked where the settings do not say which way is good, and the grades' names say down."""
    exam, labels = grader.exam, grader.labels
    if exam.low_is_good is not None or not labels:
        return []
    # A, B and C may be levels that rise, so they are in doubt only where a grade hangs on it.
    if not (_fall(labels) or (policy.never_lower and _are_letters_from_a(labels))):
        return []
    answers = [
        Answer("Low marks are good", {"low_is_good": True}),
        Answer("High marks are good: reverse the grades", {"grades": {"labels": labels[::-1]}}),
    ]
    if any(item.high > _SHORT_SCALE for item in grader.sitting.items):
        answers.reverse()
    answers.append(Answer("High marks are good, and the grades are right", {"low_is_good": False}))
    cause = (
        f"The highest composites earn {quoted(labels[-1])} and the lowest {quoted(labels[0])}, so "
        'the grades seem to run from best to worst. If so, "up", "lenient" and "never lower a '
        'grade" are all the wrong way round.'
    )
    return [
        SettingPlace(exam.source, "grades.labels").problem(
            cause, "Are low marks good?", tuple(answers)
        )
    ]


def about_order(exam: Exam) -> list[Finding]:
    """Low is said to be good, and yet the worst grade seems to come first."""
    if not (exam.low_is_good and exam.grades and _fall(exam.grades.labels[::-1])):
        return []
    first, *_, last = map(quoted, exam.grades.labels)
    text = (
        f"The settings say that low marks are good, but the lowest composites earn {first} and "
        f"the highest {last}. List the grades from best to worst, or say that high marks are good."
    )
    return [Finding("settings-doubtful", text)]


def _fall(labels: Sequence[str]) -> bool:
    """Whether the names show the grades getting worse."""
    standings = list(map(_standing, labels))
    known = [standing for standing in standings if standing is not None]
    if len(set(known)) > 1:
        return known == sorted(known, reverse=True)
    first, last = standings[0], standings[-1]
    return first != last and (last == _FAIL or first == _TOP)


def _standing(label: str) -> int | None:
    """Of a name such as "Fail", "5 (fail)" or "4 - pass"; None if it is not known."""
    pieces = [label, *re.split(r"[\d():,/–-]+", label)]
    return next((_STANDING[name] for name in map(squeezed, pieces) if name in _STANDING), None)


def _are_letters_from_a(labels: Sequence[str]) -> bool:
    letters = [label.upper().rstrip("+-−*") for label in labels]
    are_letters = all(len(letter) == 1 for letter in letters)
    return are_letters and letters == sorted(letters) and letters[0] == "A" != letters[-1]
