"""Every column is used, shown to follow from others, carried along, or asked about."""

import pytest

from benchmarks.layouts import Outcome, outcome
from raterboard.core.exam import Exam
from raterboard.core.item import Role
from raterboard.intake.exam_file import exam_settings, parse_exam, with_settings
from raterboard.intake.files import File
from tests.intake.saving import listing, read
from tests.intake.test_layouts import answered, book, marks_of, question, text

SCORES = [12, 7, 15, 9, 18, 4, 11, 14, 6, 16, 10, 13]


def rows(line):
    """Twelve examinees, each marked by two of three raters."""
    return " | ".join(
        line.format(n=1001 + n, rater="PQR"[(n + turn) % 3], s=score + turn, t=score - turn + n % 3)
        for n, score in enumerate(SCORES)
        for turn in (0, 1)
    )


@pytest.mark.parametrize("seed", [*range(40), 5576, 5744, 7367, 7586])
def test_a_cluttered_file_gives_its_ratings_if_its_questions_are_answered_truly(seed):
    assert outcome(seed) not in (Outcome.MISREAD, Outcome.NO_WAY)


@pytest.mark.parametrize(
    "name", ["Range of vocabulary", "Word order", "Overall impression", "Use of time"]
)
def test_a_criterion_keeps_its_full_name_whatever_words_are_in_it(name):
    marks = marks_of([text(f"Candidate,Marker,Content,{name} | " + rows("{n},{rater},{s},{t}"))])
    assert set(marks.items) == {"Content", name}


def test_a_total_under_an_unknown_heading_is_dropped_and_none_of_its_parts():
    body = " | ".join(
        f"{n},{'PQ'[n % 2]},{2 * s + n % 3},{s},{s + n % 3}" for n, s in enumerate(SCORES)
    )
    marks = marks_of([text(f"Candidate,Marker,Summe,Content,Range of vocabulary | {body}")])
    assert set(marks.items) == {"Content", "Range of vocabulary"}
    assert "columns-derived" in [finding.code for finding in marks.findings]


def test_first_name_is_no_first_rater():
    content = "First Name,Last Name,Marker,Mark | Jo,Kay,P,5 | Jo,Ng,Q,6"
    assert read([text(content)]) == [("Jo / Kay", "essay", "P", 5), ("Jo / Ng", "essay", "Q", 6)]


def test_namesakes_in_different_files_are_not_made_one():
    header = "Name,SID,Marker,Mark"
    files = [
        text(f"{header} | Jo Kay,24100001,P,5 | Al Ng,24100002,P,6", "p.csv"),
        text(f"{header} | Jo Kay,24100003,Q,9 | Al Ng,24100002,Q,7", "q.csv"),
    ]
    answer = question(files).answers[0]
    assert len(marks_of(files, with_settings(Exam(), answer.settings)).details) == 3


def test_marks_under_an_unknown_word_go_with_the_rater_of_their_number():
    content = "Candidate,Marker 1,Punkte 1,Marker 2,Punkte 2 | a,P,1,Q,2"
    assert read([text(content)]) == [("a", "essay", "P", 1), ("a", "essay", "Q", 2)]


def test_a_row_of_values_is_not_taken_for_the_header():
    body = rows("Essay,Grader,{n},{rater},{s}")
    files = [text(f"Aufgabe,Rolle,Student ID,Graded by,Value | {body}")]
    assert len(marks_of(files).ratings) == 24


def test_one_of_several_sittings_can_be_chosen_and_the_choice_saved():
    body = " | ".join(rows(f"{name},{{n}},{{rater}},{{s}}") for name in ("History", "Latin"))
    files = [text(f"Subject,Candidate,Marker,Mark | {body}")]
    answer = next(answer for answer in question(files).answers if "Latin" in answer.label)
    exam = parse_exam(exam_settings(with_settings(Exam(), answer.settings)))
    marks = marks_of(files, exam)
    assert (marks.ratings["row"].min(), len(marks.ratings), marks.tallies[0].rows) == (26, 24, 48)


def test_a_forms_choices_are_worth_their_numbers():
    files = [text("Student,Marker,Mark | a,P,1 - Weak | b,P,3 - Good | c,P,5 - Excellent")]
    answer = question(files).answers[0]
    assert read(files, answer.settings) == [
        (who, "essay", "P", worth) for who, worth in zip("abc", (1, 3, 5), strict=True)
    ]


def test_leaving_a_sheet_out_spares_its_namesake_in_another_workbook():
    odd, sound = (
        book(Sheet1="Student,Marker,Mark, | a,P,1,5"),
        book(Sheet1="Student,Marker,Mark | b,Q,2"),
    )
    files = [odd, File("other.xlsx", sound.data)]
    assert listing(answered(files, "Leave this sheet out").ratings) == [("b", "essay", "Q", 2)]


def single(header, line):
    """Twenty-four examinees, each marked once. `line` makes a row of three related marks."""
    marks = [(s + n % 2, s + n % 3 - 1, s + n % 5) for n, s in enumerate(SCORES * 2)]
    body = (f"{1001 + n},{'PQR'[n % 3]},{line(*own)}" for n, own in enumerate(marks))
    return [text(f"Student,Marker,{header} | " + " | ".join(body))]


@pytest.mark.parametrize(
    ("header", "line", "doubted"),
    [
        ("Mark,Moderated mark", lambda a, b, c: f"{a},{a + 1}", "Moderated mark"),
        ("Mark,Result", lambda a, b, c: f"{3 * a},{3 * a + (c > 17)}", "Result"),
        (
            "Mark,Late penalty,Final mark",
            lambda a, b, c: f"{a},{c % 2},{a - c % 2}",
            "Late penalty",
        ),
        ("Mark,Penalty", lambda a, b, c: f"{a},{'-5 (late)' if c % 2 else ''}", "Penalty"),
        ("Q1,Q2,Q3", lambda a, b, c: f"{a},{b},{c} marks", "Q3"),
        ("Q1,Q2,Participation", lambda a, b, c: f"{a},{b},5", "Participation"),
        ("Q1,Q2,Global rating", lambda a, b, c: f"{a},{b},{c}", "Global rating"),
        ("Essay (30%),Exam (70%)", lambda a, b, c: f"{a},{b}", "Essay (30%)"),
    ],
)
def test_a_column_that_could_change_a_grade_is_asked_about(header, line, doubted):
    assert f'"{doubted}"' in question(single(header, line)).cause


def test_subtotals_are_not_counted_again():
    files = single("Q1,Q2,Section A,Q3,Total", lambda a, b, c: f"{a},{b},{a + b},{c},{a + b + c}")
    assert marks_of(files).items == ["Q1", "Q2", "Q3"]


def test_the_parts_of_a_stated_total_are_not_added_to_it():
    files = single("Gesamt,Q1,Q2,Q3", lambda a, b, c: f"{a + b + c},{a},{b},{c}")
    assert len(read(files, {"columns": {"Gesamt": "score"}})) == 24


def test_the_weights_that_a_total_shows_are_offered():
    files = single("Content,Style,Overall", lambda a, b, c: f"{a},{c},{0.3 * a + 0.7 * c:.1f}")
    weights = question(files).answers[0].settings["items"]
    assert weights == {"Content": {"weight": 0.3}, "Style": {"weight": 0.7}}


def test_a_row_that_sums_an_examinees_others_is_no_item():
    body = " | ".join(
        f"{n},P,{item},{mark}"
        for n, s in enumerate(SCORES)
        for item, mark in (("Q1", s), ("Q2", n), ("Paper", s + n))
    )
    assert marks_of([text(f"Student,Marker,Question,Mark | {body}")]).items == ["Q1", "Q2"]


def test_agreed_and_average_are_no_raters():
    marks = marks_of([text("Student,Marker,Mark | a,P,4 | a,Q,8 | a,Average,6 | a,Agreed,7")])
    assert marks.ratings[["score", "role"]].to_numpy().tolist() == [
        [4, 0],
        [8, 0],
        [7, Role.AGREED],
    ]


def test_tables_under_one_another_are_told_apart_by_their_titles():
    block = "Student,Marker,Mark | " + rows("{n},{rater},{s}")
    marks = answered([text(f"Paper 1 | {block} | Paper 2 | {block}")], "Different essays")
    assert (marks.items, len(marks.details)) == (["Paper 1", "Paper 2"], 12)


def test_a_file_of_resits_is_not_taken_for_second_marks():
    files = [
        text("Student,Marker,Mark | a,P,30 | b,Q,60", "marks.csv"),
        text("Student,Marker,Mark | a,Q,50", "resit marks.csv"),
    ]
    assert question(files).answers[0].settings == {"sheets_are": "attempts"}
    attempts = answered(files, "attempt").ratings["attempt"]
    assert attempts.tolist() == ["marks", "marks", "resit marks"]


def test_zeros_that_fill_other_raters_columns_are_asked_about():
    body = " | ".join(
        f"{n}," + ",".join("0" if rater == n % 3 else str(40 + s + rater) for rater in range(3))
        for n, s in enumerate(SCORES)
    )
    files = [text(f"Student,Rater 1,Rater 2,Rater 3 | {body}")]
    assert len(answered(files, "no mark").ratings) == 24


def test_items_on_which_everybody_has_nought_are_no_totals():
    body = " | ".join(f"{n},P,{item},0" for n in range(12) for item in "ABB")
    assert marks_of([text(f"Student,Marker,Question,Mark | {body}")]).items == ["A", "B"]


def test_a_second_raters_mark_under_another_name_is_not_added_to_the_first():
    files = single("Mark,External examiner,Confirmed mark", lambda a, b, c: f"{a},E{c % 2},{b}")
    assert question(files).answers
