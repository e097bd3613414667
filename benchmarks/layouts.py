"""Simulated sittings in cluttered files: python -m benchmarks.layouts [FILES] [FIRST SEED]

Each file has columns and rows that are no ratings, and may have headings that Raterboard does not
know. Its questions are answered truly. Exits 1 if that does not lead to the right ratings.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from enum import Enum

import pandas as pd

from benchmarks.cluttered import Cluttered, cluttered_files
from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, InputError, refuse
from raterboard.intake.exam_file import with_settings
from raterboard.intake.layout.draft import column_rules
from raterboard.intake.opening import open_input
from raterboard.intake.steps import Intake

MOST_QUESTIONS = 15


class Outcome(Enum):
    RIGHT = "Read rightly, with no question"
    ASKED = "Right with the likely answers"
    ASKED_OTHER = "Right with another answer on offer"
    NO_WAY = "No true answer was on offer"
    MISREAD = "Misread, though every answer was true"


def signature(ratings: pd.DataFrame) -> list[list[list[str]]]:
    """The ratings, whichever of their names the examinees and raters go by. Items keep theirs."""
    item = ratings["item"].astype("str") if ratings["item"].nunique() > 1 else ""
    marks = item + " " + ratings["score"].astype(float).astype("str")
    return [
        sorted(sorted(own) for _, own in marks.groupby(ratings[who].astype("str")))
        for who in ("examinee", "rater")
    ]


def is_true(answer: Answer, made: Cluttered) -> bool:
    """Whether the person who made the files would agree."""
    known = {
        "headings_are": made.headings_are,
        "sheets_are": "raters" if len(made.files) > 1 else "nothing",
    }
    if any(known.get(key) != value for key, value in answer.settings.items() if key != "columns"):
        return False
    for text, rule in column_rules(answer).items():
        if rule.holds not in ((made.holds[text],) if text in made.holds else ("ignore", "detail")):
            return False
        names_a_rater = rule.holds == "score" and made.headings_are == "raters"
        if rule.role or rule.only or rule.examinee or (bool(rule.rater) != names_a_rater):
            return False
        if made.headings_are == "turns" and rule.holds in ("rater", "score") and not rule.position:
            return False
    return True


def outcome(seed: int) -> Outcome:
    made, exam = cluttered_files(seed), Exam()
    intake, found = Intake([open_input(file) for file in made.files]), Outcome.RIGHT
    for _ in range(MOST_QUESTIONS):
        try:
            marks = intake.marks(exam)
            refuse(marks.problems)
        except InputError as error:
            answers = error.problems[0].answers
            true = next((answer for answer in answers if is_true(answer, made)), None)
            if true is None:
                break
            is_likely = true is answers[0] and found is not Outcome.ASKED_OTHER
            found = Outcome.ASKED if is_likely else Outcome.ASKED_OTHER
            exam = with_settings(exam, true.settings)
        else:
            return found if signature(marks.ratings) == signature(made.ratings) else Outcome.MISREAD
    return Outcome.NO_WAY


def main(seeds: Sequence[int]) -> int:
    outcomes = {seed: outcome(seed) for seed in seeds}
    counts = Counter(outcomes.values())
    print("| Outcome | Files |\n|---|---|")
    for kind in Outcome:
        print(f"| {kind.value} | {counts[kind]} |")
    failed = [seed for seed in seeds if outcomes[seed] in (Outcome.NO_WAY, Outcome.MISREAD)]
    print(f"\nThese seeds failed: {failed}." if failed else "\nNo file failed.")
    return int(bool(failed))


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    sys.exit(main(range(first, first + count)))
