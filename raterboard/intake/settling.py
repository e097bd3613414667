"""Matching an exam's settings to the marks, and refusing to guess what decides a grade."""

from dataclasses import dataclass, replace
from decimal import Decimal

from raterboard.core.exam import Exam, ItemRules
from raterboard.core.findings import Finding, Problem, SettingPlace
from raterboard.core.keys import Affects, only_affecting
from raterboard.core.wording import listed, named, number, quoted
from raterboard.intake.gaps import about_gaps
from raterboard.intake.marks import Marks
from raterboard.intake.repeats import second_marks_question
from raterboard.intake.unread import code_answers


@dataclass(frozen=True)
class Settled:
    """Settings with every item named as the marks name it, and every default filled in."""

    exam: Exam
    findings: tuple[Finding, ...]
    problems: tuple[Problem, ...]  # for the caller to raise, with those of the cells


def settle(exam: Exam, marks: Marks) -> Settled:
    """The settings as they apply to these marks. Problems are returned, not raised."""
    exam = under_item_names(exam, marks.items)
    problems = _name_problems(exam, marks) or _unstated_scales(exam, marks)
    problems += _objective_problems(exam, marks)
    if exam.grades:
        problems += second_marks_question(exam, marks)

    findings = list(about_gaps(marks, exam))
    items = {name: exam.rules(name) for name in marks.items}
    assumed = {
        name: replace(rules, max=max(Decimal(number(marks.highest[name])), rules.min))
        for name, rules in items.items()
        if rules.max is None
    }
    if assumed:
        scales = listed(
            f"{quoted(name)} {number(rules.min)} to {number(rules.max or 0)}"
            for name, rules in assumed.items()
        )
        text = (
            f"No highest mark was given, so the highest score seen was taken: {scales}. "
            "State each item's scale so that slips of the pen are caught."
        )
        findings.append(Finding("scale-assumed", text))
    long_scales = [name for name, rules in items.items() if (rules.max or 0) > 9]
    if fractions := [name for name in long_scales if 0 < marks.highest[name] <= 1]:
        text = (
            f"No score on {named('item', fractions)} is above 1, far below the highest mark. A "
            "spreadsheet holds a cell that shows 62% as 0.62: check the scale."
        )
        findings.append(Finding("scale-unused", text))
    objective = exam.objective
    if marks.has_objective and objective.weight is None:
        objective = replace(objective, weight=Decimal(1))
        text = (
            "The objective score has no stated weight, so it counts once in the composite. Grades "
            "need a stated one."
        )
        findings.append(Finding("objective-weight-assumed", text))
    exam = replace(exam, items=items | assumed, objective=objective)
    return Settled(exam, tuple(findings), tuple(problems))


def under_item_names(exam: Exam, items: list[str]) -> Exam:
    """If the marks and the settings each have one item, it is the same item."""
    if len(items) == len(exam.items) == 1:
        return replace(exam, items={items[0]: next(iter(exam.items.values()))})
    return exam


def for_fitting(exam: Exam) -> Exam:
    """The settings that a fit depends on. Changing any other takes no new fit."""
    return replace(only_affecting(Affects.FIT, exam), source=exam.source)


def _name_problems(exam: Exam, marks: Marks) -> list[Problem]:
    optional = [item for choice in exam.choices for item in choice.items]
    place = SettingPlace(exam.source, "items")
    remedy = f"Use the same names in both. The marks have {named('item', marks.items)}."
    problems = []
    stated = dict.fromkeys([*exam.items, *optional])
    if extra := [name for name in stated if name not in marks.items]:
        problems.append(place.problem(f"No marks were given for {named('item', extra)}.", remedy))
    # Saying only that a component is not to be adjusted does not list the exam's items.
    listing = any(rules != ItemRules(adjust=False) for rules in exam.items.values())
    missing = [name for name in marks.items if name not in exam.items]
    if listing and missing:
        cause = f"There are marks but no settings for {named('item', missing)}."
        problems.append(place.problem(cause, remedy))
    return problems


def _unstated_scales(exam: Exam, marks: Marks) -> list[Problem]:
    unstated = [name for name in marks.items if exam.rules(name).max is None]
    if exam.grades is None or not unstated:
        return []
    cause = f"Grades are set, but there is no highest mark for {named('item', unstated)}."
    return [
        SettingPlace(exam.source, f"items.{unstated[0]}.max").problem(
            cause, "Give each item its highest mark."
        )
    ]


def _objective_problems(exam: Exam, marks: Marks) -> list[Problem]:
    weight, top = exam.objective.weight, exam.objective.max
    place = SettingPlace(exam.source, "objective")
    if marks.problems:  # the objective scores may be among the cells at fault
        return []
    if not marks.has_objective:
        cause = "The objective score has a weight, but the marks have no objective column."
        remedy = "Add the objective scores, or take the weight away."
        return [place.problem(cause, remedy)] if weight else []
    if weight is None and exam.grades is not None:
        cause = "Grades are set, but the objective score has no weight."
        return [place.problem(cause, "Give its weight, or 0 to keep it out of the composite.")]
    if exam.low_is_good and exam.missing_parts == "zero" and weight != 0 and top is None:
        cause = "A missing part is to get its worst mark, but the objective score's is not known."
        return [place.inner("max").problem(cause, "Give the objective score its highest mark.")]
    scores = marks.details["objective"]
    if top is None or not (scores > float(top)).any():
        return []
    above = scores[scores > float(top)]
    cause = (
        f"The objective score is above its maximum of {number(top)} for "
        f"{named('examinee', above.index)} (the first has {number(above.iloc[0])})."
    )
    answers = tuple(code_answers(above, exam))
    return [place.inner("max").problem(cause, "Correct the scores, or raise the maximum.", answers)]
