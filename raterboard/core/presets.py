"""The weights and cuts of four Advanced Placement exams of 1992 (Longford, Table 4)."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from raterboard.core.exam import Exam, GradeRules, ItemRules, ObjectiveRules
from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import counted


def _ap_exam(name: str, items: str, top: str, objective: str, essay: str, cuts: str) -> Exam:
    return Exam(
        name=name,
        objective=ObjectiveRules(weight=Decimal(objective), max=Decimal(top)),
        items={item: ItemRules(max=Decimal(9), weight=Decimal(essay)) for item in items},
        grades=GradeRules(labels=tuple("12345"), cuts=tuple(map(Decimal, cuts.split()))),
    )


PRESETS = {
    "psychology": _ap_exam("AP Psychology", "AB", "97.75", "1", "2.7778", "50.5 73.5 93.5 111.5"),
    "computer-science": _ap_exam(
        "AP Computer Science", "ABCD", "40", "0.9722", "0.8750", "21.5 32.5 43.5 51.5"
    ),
    "computer-science-a": _ap_exam(
        "AP Computer Science A", "ABCD", "40", "1.3889", "1.2500", "33.5 49.5 63.5 70.5"
    ),
    "english": _ap_exam(
        "AP English Language and Composition",
        "ABC",
        "53",
        "1.2736",
        "3.0556",
        "48.5 74.5 91.5 107.5",
    ),
}


def with_preset(exam: Exam, preset: Exam, items: Sequence[str]) -> Exam:
    """The exam with a preset's scales, weights and cuts, under the marks' own item names."""
    if len(items) != len(preset.items):
        cause = (
            f"It has {counted(len(preset.items), 'essay')}, "
            f"and the marks have {counted(len(items), 'item')}."
        )
        remedy = "Choose another preset, or type the weights and cuts."
        raise InputError(Problem(f"Preset {preset.name}", cause, remedy))
    rules = {
        item: replace(exam.rules(item), min=essay.min, max=essay.max, weight=essay.weight)
        for item, essay in zip(items, preset.items.values(), strict=True)
    }
    return replace(
        exam,
        name=exam.name or preset.name,
        objective=preset.objective,
        items=rules,
        grades=preset.grades,
    )
