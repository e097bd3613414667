"""A newer export replaces an older one in a review just as it would among the files themselves."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from raterboard.analyser import Analyser
from raterboard.core.decisions import NO_DECISIONS
from raterboard.core.findings import InputError
from raterboard.grading.approval.making import withdrawn
from raterboard.intake.corrections import corrected, faulty_cells
from raterboard.intake.exam_file import parse_exam, with_settings
from raterboard.intake.files import File
from raterboard.intake.opening import open_input
from raterboard.proposal import Reading
from raterboard.report.reading import worked_row
from raterboard.storage.changes import changes, snapshot
from raterboard.storage.kinship import kinship
from raterboard.storage.review import approved, review_of
from raterboard.storage.review_file import read_review, review_bytes

DAY = date(2026, 7, 1)
PLAIN = "examinee rater score"
EXAM = {
    "items": {"essay": {"max": 10}},
    "grades": {"labels": ["fail", "pass"], "cuts": [5]},
    "combine": "mean",
    "columns": {"attempt": "attempt", "deduction": "deduction", "Room": "ignore"},
}
RESITS = {"attempts": "best", "objective": {"weight": 1}}
SAT = f"{PLAIN} attempt objective deduction"


def file(text, name=None):
    """From rows such as "examinee rater score; a P 7", with _ for an empty cell."""
    rows = (",".join(row.split()).replace("_", "") for row in text.split(";"))
    return open_input(File(name or "marks.csv", "\n".join(rows).encode()))


def run(files, exam, decisions=NO_DECISIONS):
    return Analyser(files).run(exam, decisions, ["additive"])


def stored(review):
    return read_review(File("saved.raterboard", review_bytes(review)))


def reopened(review, *more):
    review = stored(review)
    return run([review.opened("saved"), *more], review.exam, review.decisions)


def outcome(analysis):
    marks = analysis.marks
    table = analysis.final.table().set_index("examinee").astype(object)
    facts = marks.details.filter(["centre"]).astype(object).join(marks.facts)
    notes = sorted(marks.notes[["examinee", "text"]].to_numpy().tolist())
    return table.join(facts).fillna("").to_dict("index"), notes, set(analysis.inputs)


# The file that is replaced, the others, the newer one, and any further settings.
CASES = {
    "the only file": (f"{PLAIN}; a P 4; b P 6; c P absent", [], f"{PLAIN}; a P 5; b P 6", {}),
    "beside re-marks": (
        f"{PLAIN}; a P 4; b P 6",
        [f"{PLAIN} role; a Q 8 remark"],
        f"{PLAIN}; a P 3; b P 6; c P 7",
        {},
    ),
    "with marks that another file repeats": (
        f"{PLAIN}; a P 4; b P 6; c P 2",
        [f"{PLAIN}; b P 6; d Q 9"],
        f"{PLAIN}; a P 4; c P 3",
        {},
    ),
    "with marks that outdid another file's": (
        f"{PLAIN}; a P 4; b P 6",
        [f"{PLAIN}; b P 2; a Q 9"],
        f"{PLAIN}; a P 4",
        {"repeats": "first"},
    ),
    "with details that another file repeats": (
        f"{PLAIN} Name centre deduction; a P 4 Ann North 1; b P 6 Bo South _; c P 5 Cy South 2",
        ["examinee Name centre; a Ann North; d Di North"],
        f"{PLAIN}; a P 4; b P 7",
        {},
    ),
    "a list of entries": (
        "examinee Name deduction; a Anne 1; z Zed _",
        [f"{PLAIN}; a P 4; b P 6"],
        "examinee Name deduction; a Ann 2; b Bo _",
        {},
    ),
    "resits": (
        f"{SAT}; a P 9 2 3 0; b P 8 2 3 1",
        [f"{SAT}; a P 4 1 1 0.5; b P 3 1 2 0; c P 7 1 2 0"],
        f"{SAT}; a P 2 2 1 0; b P 8 2 3 2",
        RESITS,
    ),
    "first attempts": (
        f"{SAT}; a P 9 1 3 0; b P 3 1 2 0",
        [f"{SAT}; a P 6 2 1 0.5; b P 8 2 3 1"],
        f"{SAT}; a P 2 1 3 0; b P 3 1 2 0",
        RESITS,
    ),
    "second marks that are checks": (
        f"{PLAIN} date; a Q 8 2026-06-09",
        [f"{PLAIN} date; a P 4 2026-06-01; b P 6 2026-06-01"],
        f"{PLAIN} date; a Q 9 2026-06-09",
        {"second_marks": "check", "combine": None},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_replacing_an_input_of_a_review_saved_twice(case):
    older, others, newer, settings = CASES[case]
    exam = parse_exam({key: value for key, value in (EXAM | settings).items() if value})
    old, new, rest = file(older, "old.csv"), file(newer, "new.csv"), list(map(file, others))
    review = stored(review_of(reopened(review_of(run([old, *rest], exam)))))
    assert outcome(reopened(review.without(old.checksums), new)) == outcome(run([*rest, new], exam))


def test_an_inputs_findings_go_with_it():
    old = file(f"{PLAIN} Room; a P 4 Hall; b P 6 Hall; b b 9 Hall", "old.csv")
    late = file(f"{PLAIN}; c P 99; c Q 5; d Q 3", "late.csv")
    exam = parse_exam(EXAM | {"self_marks": "ignore", "missing_codes": [99]})
    review = stored(review_of(run([old, late], exam)))

    def codes(each):
        return {finding.code for finding in each.marks.findings}

    assert codes(review.without(old.checksums)) == {"missing-codes"}
    assert codes(review.without(late.checksums)) == {"columns-unused", "self-marks"}


def test_kinship_names_the_source_or_all_those_of_an_older_format():
    old, other = file(f"{PLAIN}; a P 4; b P 6", "old.csv"), file(f"{PLAIN}; c Q 4; d Q 5; e Q 6")
    new, exam = file(f"{PLAIN}; a P 4; b P 7; f P 1", "new.csv"), parse_exam(EXAM)
    review = stored(review_of(run([old, other], exam)))
    found = kinship([new], [review.opened("saved")], exam, None)
    assert (found.replaces, found.doubts) == ({new.checksums[0]: old.checksums}, ())

    review = read_review(File.at(Path(__file__).parent / "fixtures" / "format-2-rules.raterboard"))
    review = replace(review, decisions=NO_DECISIONS)
    rows = review.marks.ratings[["examinee", "rater", "score"]].dropna()
    for part, older in (rows, [review.inputs]), (rows[:20], []):
        new = open_input(File("new.csv", part.to_csv(index=False).encode()))
        found = kinship([new], [review.opened("saved")], review.exam, None)
        assert list(found.replaces.values()) == older
    assert review.without(review.inputs[:1]).inputs == ()


def test_the_marks_behind_released_grades_are_never_taken_out():
    first, late = file(f"{PLAIN}; a P 4; b P 6", "first.csv"), file(f"{PLAIN}; c P 7; a P 9")
    review = review_of(reopened(approved(run([first], parse_exam(EXAM)), "The chair", DAY), late))
    after = reopened(review.without(review.inputs))
    assert (list(after.sitting.examinees), after.inputs) == (["a", "b"], first.checksums)
    assert after.marks.held_back is None


@pytest.mark.parametrize(
    ("late", "settings", "held", "composite"),
    [
        (f"{SAT}; a P 9 2 3 1", RESITS, {"essay": 9, "objective": 3, "deduction": 1}, 11),
        (f"{SAT}; a P 4 2 3 0", RESITS, {"essay": 4, "objective": 3}, 7),
        ("examinee deduction; a 2", {"objective": {"weight": 1}}, {"deduction": 2}, 3),
        (f"{PLAIN}; a P absent", {"objective": {"weight": 1}}, {"essay": -1}, 5),
    ],
)
def test_all_that_an_approval_holds_back_counts_once_it_is_withdrawn(
    late, settings, held, composite
):
    first = run([file(f"{SAT}; a P 4 1 1 0; b P 6 1 2 0")], parse_exam(EXAM | settings))
    review = approved(first, "The chair", DAY)
    after = reopened(review, file(late, "late.csv"))
    found = changes(snapshot(reopened(review)), after)
    assert found.set_aside.set_index("item")["score"].fillna(-1).to_dict() == held
    assert found.sentence.startswith("No mark that counts changed.")
    review = review_of(reopened(review_of(after)))
    assert reopened(review).grader.operational.composites.values[0] == 5
    free = reopened(replace(review, decisions=withdrawn(review.decisions)))
    assert free.grader.operational.composites.values[0] == composite


def cells_at_fault(files, exam):
    analyser = Analyser(files)
    with pytest.raises(InputError) as caught:
        analyser.run(exam, schemes=["additive"])
    return faulty_cells(caught.value.problems, analyser.intake.layouts(exam), exam)


def test_a_deduction_outlives_a_row_that_is_set_aside_for_its_mark():
    marks, exam = file(f"{PLAIN} deduction; a P 4o 2; a Q 8 _; b P 6 2o"), parse_exam(EXAM)
    changes = [cell.set_aside("row", DAY) for cell in cells_at_fault([marks], exam)]
    first = run([corrected(marks, changes)], exam)
    for analysis in first, reopened(review_of(first)):
        assert analysis.marks.details["deduction"].to_dict() == {"a": 2, "b": 0}


def test_a_fault_that_a_new_setting_reveals_in_a_review_is_named_and_can_be_corrected():
    exam = parse_exam(EXAM)
    opened = stored(review_of(run([file(f"{PLAIN}; a P 4; b P 9.5")], exam))).opened("saved")
    exam = with_settings(exam, {"items": {"essay": {"max": 8}}})
    (cell,) = cells_at_fault([opened], exam)
    assert (cell.place, cell.value) == ("saved, ratings, row 2, column score", "9.5")
    assert cell.row_text(3) == 'examinee: "b"; item: "essay"; rater: "P"'
    for typed in "7o", "7/10", "7%":
        with pytest.raises(InputError, match="not a usable number"):
            cell.corrected(typed, DAY)
    mended = run([corrected(opened, [cell.corrected("7,5", DAY)])], exam)
    assert mended.final.composite.tolist() == [4, 7.5]
    withheld = run([corrected(opened, [cell.set_aside("withhold", DAY)])], exam)
    assert pd.isna(withheld.final.composite[1])


def test_a_reviews_examinee_is_worked_through_from_its_own_cells():
    opened = review_of(run([file(f"{PLAIN}; a P 4; a Q 7")], parse_exam(EXAM))).opened("saved")
    analyser = Analyser([opened])
    analysis = analyser.run(opened.saved_with, schemes=["additive"])
    layouts = analyser.intake.layouts(opened.saved_with)
    row = worked_row(Reading(layouts, analysis.marks, analysis.grader))
    assert row.columns.set_index("column")["cells"]["score"] == "4 | 7"
