from dataclasses import replace

import pandas as pd
import pytest

import raterboard
from raterboard.intake import limits
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from tests.helpers import (
    OUT_OF_TEN,
    as_marked,
    by_examinee,
    finding_codes,
    frame,
    problems_of,
    refusal,
)
from tests.intake.saving import as_workbook

CLEAN = "examinee,rater,score\n007,Zoë,6.5\n007,Bo,7\n7,Zoë,4\n7,Bo,5.5\nNA,Zoë,8\nNA,Bo,8\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="marks.csv"):
        path = tmp_path / name
        if isinstance(content, dict):
            path.write_bytes(as_workbook(content, "xlsx"))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


SAME = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "european": CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title and blanks": "June sitting\n\n" + CLEAN.replace("\n7", "\n\n7") + ",,\n",
    "spaces and case": CLEAN.replace(",", " , ").replace("examinee", "EXAMINEE"),
    "rater's case": CLEAN.replace("NA,Bo", "NA,bo"),
    "decomposed accent": CLEAN.replace("7,Zoë,4", "7,Zoe\u0308,4"),
    "header twice": CLEAN.replace("NA,Zoë", "examinee,rater,score\nNA,Zoë"),
    "spaces and quotes": CLEAN.replace(",Bo", ', "Bo"'),
    "row twice": CLEAN + "7,Bo,5.5\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(saved, content):
    clean, other = (raterboard.analyse(saved(c), OUT_OF_TEN) for c in (CLEAN, content))
    assert by_examinee(other.scores, "operational").to_dict() == {"7": 4.75, "007": 6.75, "NA": 8}
    pd.testing.assert_frame_equal(clean.raters, other.raters)


def test_workbook_sheets_are_joined_and_notes_are_skipped_aloud(saved):
    book = {
        "Notes": [["Marked in June"]],
        "Marks": [["examinee", "rater", "score"], ["007", 12, 6.5], [7, 12, 4]],
        "Objective": [["examinee", "objective"], ["007", 30], [7, 20.25], ["8", 10]],
    }
    report = raterboard.analyse(saved(book, "marks.xlsx"), {"objective": {"weight": 2}})
    composites = by_examinee(report.grades, "operational_composite").dropna().to_dict()
    assert composites == {"7": 44.5, "007": 66.5}
    assert {"sheet-skipped", "no-composite", "ids-alike"} <= finding_codes(report)


def test_an_error_cell_is_not_taken_for_a_blank(saved):
    book = {"Marks": [["examinee", "rater", "score"], ["a", "P", 6], ["b", "P", "#DIV/0!"]]}
    assert 'sheet "Marks", row 3, column score ("#DIV/0!")' in refusal(saved(book, "marks.xlsx"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("examinee,score\na,1\n", ["marks.csv", "No column names the rater", "Add a column"]),
        ("examinee,rater,score,Score\na,P,1,2\n", ['"Score #2"', "What are they?"]),
        ("T\n\nexaminee,rater,score\na,P,seven\n", ["row 4, column score", '"seven"', "Type"]),
        ("examinee,rater,score\na,P,nan\nb,P,inf\n", ['"nan"', '"inf"']),
        ('examinee,rater,score\na,P,"1,250"\n', ['"1,250"', "not a usable number"]),
        ("examinee,rater,score\na,P,7\nb,P,77\n", ["row 3", "77", "maximum of 10", "Correct"]),
        ("examinee,rater,score\na,P,-1\n", ["row 2", "-1", "minimum of 0"]),
        ("examinee,rater,score\na,P,6\nb,P,6,5\n", ["row 3", "more cells than headings"]),
        ("examinee,rater,score\n,P,6\na,,5\n", ["row 2, column examinee", "row 3, column rater"]),
        ("examinee,rater,score\na,P,6\nb,Not Marked,0\n", ["row 3", "has no rater"]),
        ("examinee,rater,score,role\na,P,6,extra\n", ['"extra"', "operational, check"]),
        ('examinee,rater,score\n"a,P,6\nb",P,5\n', ["row 2", "line break"]),
        ('examinee,rater,score\n"a,P,6\nb,P,5\n', ["quotation mark"]),
        ("examinee,rater,score\na,P,7\na,Q,6\na,P,4\n", ["rows 2 and 4", "7 and 4", "repeats"]),
        (
            "examinee,rater,score,objective\na,P,7,30\na,Q,6,31\n",
            ["row 2", "row 3", "30", "31"],
        ),
        ('examinee,rater,score,note\na,P,6,"odd\nb,P,5,\n', ["row 2", "quotation mark"]),
        ("examinee,rater,score\n", ["no scores"]),
        ("", ["empty"]),
        (b"%PDF-1.7\n", ["PDF"]),
        (bytes(range(256)) * 50, ["not a text file"]),
        (b"x" * 2_000_000, ["One line is longer"]),
    ],
)
def test_a_fault_is_named_with_its_place(saved, content, words):
    message = refusal(saved(content), OUT_OF_TEN)
    assert all(word in message for word in words), message


def test_unreadable_files_are_refused(saved, tmp_path):
    assert "cannot be opened" in refusal(tmp_path / "nothing.csv")
    assert "not a workbook" in refusal(saved("PK\x03\x04" + CLEAN, "marks.xlsx"))


def test_input_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "RATERS_PER_ITEM", 2)
    assert "3 raters, and the limit is 2" in refusal(frame("a P 1; a Q 2; a R 3"))


@pytest.mark.parametrize(("repeats", "score"), [("first", 7), ("last", 4), ("both", 5.5)])
def test_repeats_are_settled_as_chosen(repeats, score):
    report = raterboard.analyse(frame("a P 7; a P 4"), {"repeats": repeats})
    assert report.scores["operational"].tolist() == [score]
    assert "repeats-settled" in finding_codes(report)


def test_dated_repeats_go_by_date_and_an_unclear_date_is_refused():
    marks = frame("a P 7 2026-06-02; a P 4 2026-06-01", "examinee rater score date")
    assert raterboard.analyse(marks, {"repeats": "last"}).scores["operational"].tolist() == [7]
    assert "01/02/2026" in refusal(marks.assign(date="01/02/2026"), {"repeats": "last"})


def test_second_marks_with_no_role_are_asked_about_when_grades_depend_on_them():
    marks = frame("a P 6; a Q 8; b P 5")
    exam = OUT_OF_TEN | {"grades": {"labels": ["fail", "pass"], "cuts": [7]}}
    assert "checks, or do they count?" in refusal(marks, exam)
    for answer, score in (({"combine": "mean"}, 7), ({"second_marks": "check"}, 6)):
        assert raterboard.analyse(marks, exam | answer).scores["operational"].tolist() == [score, 5]


@pytest.mark.parametrize("order", [["Auto", "Tutor", "Chief"], ["Chief", "Tutor", "Auto"]])
def test_of_a_chain_of_stand_ins_one_mark_counts_in_any_order_of_columns(order):
    marks = frame("a 30 35 60; b 30 _ 50; c 30 45 _; d 70 _ _", "examinee Auto Tutor Chief")
    ahead = {"Auto": "Tutor", "Tutor": "Chief", "Chief": ""}
    columns = {name: {"holds": "score", "rater": name, "unless": ahead[name]} for name in order}
    marks = marks[["examinee", *order]].replace("_", "")
    report = raterboard.analyse(marks, {"columns": columns}, "additive")
    assert as_marked(report) == {"a": 60, "b": 50, "c": 45, "d": 70}


AUTOMATIC = {"holds": "score", "role": "final"}
BY_HAND_OR_MACHINE = frame("a P 6 2; b Q 7 3; c _ _ 4", "examinee rater Mark Auto").replace("_", "")
BY_HAND_OR_MACHINE["Notes"] = ""


@pytest.mark.parametrize("named", ["Mrak", "Auto", "rater", "Notes"])
def test_a_stand_in_for_no_column_of_marks_is_asked_about(named):
    exam = {"columns": {"Auto": AUTOMATIC | {"unless": named}}}
    (question,) = problems_of(BY_HAND_OR_MACHINE, exam)
    assert f'where "{named}" has no mark' in question.cause
    scores = [
        as_marked(raterboard.analyse(BY_HAND_OR_MACHINE, answer.settings, "additive"))
        for answer in question.answers
    ]
    assert scores == [{"a": 6, "b": 7, "c": 4}, {"a": 2, "b": 3, "c": 4}]


def test_a_stand_in_counts_in_a_file_that_has_no_other_marks_of_its_item():
    marks = frame("a P 6 2; b Q 7 3", "examinee rater Q1 Auto")
    columns = {
        "Q1": {"holds": "score", "item": "Q1"},
        "Auto": AUTOMATIC | {"item": "Q2", "unless": "Q2"},
    }
    scores = raterboard.analyse(marks, {"columns": columns}, "additive").scores
    assert scores["operational"].tolist() == [6, 2, 7, 3]


def test_columns_that_stand_in_for_each_other_are_asked_about():
    columns = {"Auto": AUTOMATIC | {"unless": "Mark"}, "Mark": {"holds": "score", "unless": "Auto"}}
    (question,) = problems_of(BY_HAND_OR_MACHINE, {"columns": columns})
    answers = {answer.label: answer.settings["columns"] for answer in question.answers}
    exam = {"columns": columns | answers['"Mark" comes first']}
    report = raterboard.analyse(BY_HAND_OR_MACHINE, exam, "additive")
    assert as_marked(report) == {"a": 6, "b": 7, "c": 4}


@pytest.mark.parametrize("in_two_files", [False, True])
def test_an_automatic_mark_gives_way_to_a_raters_mark_on_another_row(in_two_files):
    marks = frame("a P 6 _; a _ _ 2; b Q 7 3; b P _ 3; c _ _ 4", "examinee rater Mark Auto")
    marks = marks.replace("_", "")
    if in_two_files:
        marks = [marks.drop(columns="Auto")[::2], marks[["examinee", "Auto"]].iloc[[1, 2, 4]]]
    exam = {"columns": {"Auto": AUTOMATIC | {"unless": "Mark"}}}
    report = raterboard.analyse(marks, exam, "additive")
    assert as_marked(report) == {"a": 6, "b": 7, "c": 4}
    assert "stand-ins-set-aside" in finding_codes(report)


def test_one_raters_revised_mark_leaves_the_other_raters_mark_alone():
    marks = frame("a P 6 8; a Q 4 _; b P 5 _; b Q 7 _", "examinee rater Mark Revised")
    columns = {"Mark": {"holds": "score", "unless": "Revised"}, "Revised": "score"}
    report = raterboard.analyse(marks.replace("_", ""), {"columns": columns}, "additive")
    assert as_marked(report) == {"a": 6, "b": 6}


@pytest.mark.parametrize("saved_first", ["Mark", "Auto"])
def test_it_gives_way_whichever_of_the_two_is_in_a_saved_review(saved_first, tmp_path):
    files = {
        "Mark": frame("a P 6; b Q 7; c - -", "examinee rater Mark"),
        "Auto": frame("a 2; b 3; c 4", "examinee Auto"),
    }
    exam = {"columns": {"Auto": AUTOMATIC | {"unless": "Mark"}}}
    review = review_of(raterboard.analyse(files.pop(saved_first), exam, "additive").analysis)
    (path := tmp_path / "saved.raterboard").write_bytes(review_bytes(review))
    report = raterboard.analyse([path, *files.values()], None, "additive")
    assert as_marked(report) == {"a": 6, "b": 7, "c": 4}

    older = replace(review.marks, ratings=review.marks.ratings.drop(columns="heading"))
    path.write_bytes(review_bytes(replace(review, marks=older)))
    assert "a rater's or a stand-in" in problems_of([path, *files.values()], None)[0].cause
