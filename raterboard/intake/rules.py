"""The board's rules on which marks count, applied once. A saved review's marks are left alone."""

from dataclasses import replace

from raterboard.core.exam import Exam, ObjectiveRules, Policy
from raterboard.core.findings import Finding
from raterboard.core.item import Role
from raterboard.core.keys import Affects, only_affecting
from raterboard.core.wording import listed, named
from raterboard.intake.attempts import Composites, settle_attempts
from raterboard.intake.automatic import settle_stand_ins, stand_in_rules
from raterboard.intake.details import Clash
from raterboard.intake.far_off import check_values
from raterboard.intake.marks import Marks
from raterboard.intake.repeats import counted_before_approval
from raterboard.intake.self_marks import settle_self_marks
from raterboard.intake.unread import with_codes_together

_SETTLED_ONCE = ("attempts", "self_marks", "missing_codes", "letters")


def under_rules(marks: Marks, exam: Exam, composites: Composites) -> Marks:
    """The marks that count, with every question about them among their problems.

    Marks to which no rule applies come back as the same object, so that their fit is kept.
    """
    marks = settle_stand_ins(marks, exam)
    marks = check_values(marks, exam)
    marks = settle_self_marks(marks, exam)
    marks = settle_attempts(marks, exam, composites)
    if marks.problems:
        problems = with_codes_together(marks.problems, exam)
        if exam.files.ids_within_centres:  # which is all that a clash could offer
            problems = tuple(
                replace(p, answers=()) if isinstance(p, Clash) else p for p in problems
            )
        marks = replace(marks, problems=problems)
    marks, findings = _too_late(marks, exam), list[Finding]()
    if exam.second_marks and counted_before_approval(marks):
        text = (
            "Second marks counted in the approved grades. They are checks only on late scripts, "
            "which are thus graded by another rule. Withdraw the approval to have one rule for all."
        )
        findings.append(Finding("rules-overturned", text))
    if len(marks.withheld):
        text = (
            f"There is no composite or grade for {named('examinee', marks.withheld)}, as a row of "
            "their marks is set aside. Correct it, or choose on the Marks page to grade from the "
            "remaining marks."
        )
        findings.append(Finding("withheld", text))
    return replace(marks, findings=(*marks.findings, *findings)) if findings else marks


def for_rules(exam: Exam, marks: Marks) -> Exam:
    """The settings that `under_rules` depends on."""
    if exam.attempts == "best":  # which goes by the composite
        return replace(exam, name="", board="", grades=None, policy=Policy())
    choices = exam.choices if marks.has_attempts else ()
    cells = {key: getattr(exam, key) for key in ("missing_codes", "letters", "real_marks")}
    kept = replace(only_affecting(Affects.FIT, exam), source=exam.source, **cells)
    files = replace(
        kept.files, ids_within_centres=exam.files.ids_within_centres, columns=stand_in_rules(exam)
    )
    return replace(
        kept, files=files, choices=choices, objective=ObjectiveRules(max=exam.objective.max)
    )


def _too_late(marks: Marks, exam: Exam) -> Marks:
    """With a finding on any rule that came after a review. A warning outlasts saving it again."""
    saved = marks.saved_with
    if saved is None:
        return marks
    changed = [key for key in _SETTLED_ONCE if getattr(exam, key) not in (None, (), {})]
    changed = [key for key in changed if getattr(exam, key) != getattr(saved, key)]
    if saved.second_marks and not exam.second_marks and _has_saved_checks(marks):
        changed.append("second_marks")
    if not changed:
        return marks
    text = (
        f"The saved review's marks were settled before the setting for {listed(changed)} was "
        "changed, and stay as they were. The change applies only to marks added since. To apply "
        "it to all, start again from the original files."
    )
    overturned = (
        "second_marks" in changed
        or (saved.attempts and "attempts" in changed)
        or (saved.self_marks and "self_marks" in changed)
        or any(exam.letters.get(letter, was) != was for letter, was in saved.letters.items())
    )
    if not overturned:
        return replace(marks, findings=(*marks.findings, Finding("rules-added", text)))
    return marks.finding("rules-overturned", text, marks.ratings[marks.places.saved(marks.ratings)])


def _has_saved_checks(marks: Marks) -> bool:
    return bool((marks.places.saved(marks.ratings) & (marks.ratings["role"] == Role.CHECK)).any())
