"""All of a file's questions at once: in the command, and behind the Data page."""

import io
import tomllib

import pandas as pd
import pytest

import raterboard
from raterboard.cli import main
from raterboard.core.answers import as_lines, together
from raterboard.core.exam import ColumnRule
from raterboard.dashboard.views.mapping import edited
from raterboard.intake.exam_file import exam_toml
from raterboard.proposal import Pick, Reading, settings_of
from raterboard.report.reading import worked_row
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from tests.dashboard.driver import DOUBTFUL
from tests.helpers import as_marked, frame, problems_of
from tests.workspace.working import Worker

PENALTY, REPEATS = {"columns": {"Late penalty": "deduction"}}, {"repeats": "last"}


def opened(**files):
    return Worker().upload(**files)


def choose(user, position, settings):
    question = user.view.results.proposal.picks[position].question
    answer = next((each for each in question.answers if each.settings == settings), None)
    user.workspace.choose(Pick(question, answer))


def exam_file_of(user):
    return exam_toml(user.view.results.for_next_time(user.work.exam))


def accept(user):
    user.amend(**settings_of(user.view.results.proposal.picks))


def test_questions_about_cells_come_with_those_about_the_layout():
    problems = problems_of(pd.read_csv(io.StringIO(DOUBTFUL)))
    assert [problem.answers[0].settings for problem in problems] == [PENALTY, REPEATS]


def test_a_refusal_that_comes_of_a_supposed_answer_is_not_shown():
    marks = pd.read_csv(io.StringIO(DOUBTFUL + "Dee,Ng,50,5\nDee,Roy,52,7\n"))
    assert all(problem.answers for problem in problems_of(marks))
    assert not all(problem.answers for problem in problems_of(marks, PENALTY | REPEATS))


@pytest.mark.parametrize(
    ("stated", "is_whole"),
    [
        ("", False),
        ('name = "Law"\n{}\n[items.essay]\nmax = 100\nweight = 1.0', False),
        ('[columns]\nMarker = "rater"\n[items.essay]\nmax = 99.5', True),
    ],
)
def test_the_commands_lines_can_be_pasted_into_the_exam_file(tmp_path, capsys, stated, is_whole):
    marks, exam = tmp_path / "marks.csv", tmp_path / "exam.toml"
    marks.write_text(DOUBTFUL)
    exam.write_text(stated.format(""))
    command = ["analyse", str(marks), "--exam", str(exam), "--out", str(tmp_path / "out")]
    assert main(command) == 2
    advice, lines = capsys.readouterr().err.split("To accept every likely answer")[1].split(":\n")
    assert ("whole exam file" in advice) == is_whole
    assert lines.count("[columns]") == 1
    exam.write_text(lines if is_whole or not stated else stated.format(lines))
    assert main(command) == 0
    assert as_marked(raterboard.analyse(marks, exam)) == {"Ann": 61, "Bob": 43, "Cy": 71}
    assert tomllib.loads(exam.read_text()).get("items") == tomllib.loads(stated.format("")).get(
        "items"
    )


def test_answers_add_up_and_are_written_as_valid_toml():
    odd = 'A "b" \\ [é].\x7f'
    merged = together(
        [
            {"columns": {odd: {"holds": "score", "item": "x"}}, "skip_sheets": ["a.xlsx/1"]},
            {"columns": {odd: {"holds": "score", "role": "final"}, "B": "ignore"}},
            {"skip_sheets": ["b.xlsx/1"], "real_marks": {"Q": [99]}, "grades": {"cuts": [4]}},
            {"real_marks": {"Q": [0.5]}, "grades": {"cuts": [5]}, "fill_down": True},
        ]
    )
    assert tomllib.loads(as_lines(merged)) == {
        "columns": {odd: {"holds": "score", "item": "x"}, "B": "ignore"},
        "skip_sheets": ["a.xlsx/1", "b.xlsx/1"],
        "real_marks": {"Q": [99, 0.5]},
        "grades": {"cuts": [4]},
        "fill_down": True,
    }


def test_the_worked_row_follows_the_answers_that_are_chosen():
    user = opened(marks_csv=DOUBTFUL)
    row = worked_row(user.view.results.proposal.reading)
    assert row.columns.to_numpy().tolist() == [
        ["Student", "Bob", "The examinee"],
        ["Marker", "Ng | Roy", "The rater"],
        ["Mark", "52 | 54", "A mark"],
        ["Late penalty", "10", "Points to take off the total"],
    ]
    assert row.sums.ratings[["rater", "score"]].to_numpy().tolist() == [["Ng", 52], ["Roy", 54]]
    assert row.sums.lines["as_marked"].tolist() == [
        "(52 + 54) ÷ 2 = 53",
        "53 × 1 = 53",
        "53",
        "53 − 10 = 43",
    ]

    choose(user, 0, {"columns": {"Late penalty": "ignore"}})
    row = worked_row(user.view.results.proposal.reading)
    assert row.columns["taken_as"].iloc[-1] == "Not used"
    assert row.sums.lines["as_marked"].tolist() == ["(60 + 62) ÷ 2 = 61", "61 × 1 = 61", "61"]
    assert user.view.results.analysis is None


def test_a_question_that_is_left_open_has_no_total_and_is_asked_again():
    user = opened(marks_csv=DOUBTFUL)
    choose(user, 1, None)
    assert worked_row(user.view.results.proposal.reading).sums is None
    accept(user)
    assert [pick.answer.settings for pick in user.view.results.proposal.picks] == [REPEATS]


def test_cuts_that_are_out_of_reach_are_never_confirmed_by_default():
    exam = '[items.essay]\nmax = 10\n[grades]\nlabels = ["fail", "pass"]\ncuts = [7000]'
    (pick,) = opened(
        marks_csv="examinee,rater,score\na,P,7", exam_toml=exam
    ).view.results.proposal.picks
    assert (len(pick.question.answers), pick.answer) == (1, None)


def test_a_later_question_goes_with_the_answer_that_raised_it():
    rows = "a P 5 1; a P 7 2; b P 6 1; c Q 4 1; d Q 8 1; e Q 3 1"
    user = opened(m_csv=frame(rows, "Student Marker Mark Resit").to_csv(index=False))
    assert "attempts" in settings_of(user.view.results.proposal.picks)
    choose(user, 0, {"columns": {"Resit": "ignore"}})
    assert (
        settings_of(user.view.results.proposal.picks) == {"columns": {"Resit": "ignore"}} | REPEATS
    )


def test_answers_reach_the_exam_file_and_the_review():
    user = opened(marks_csv=DOUBTFUL)
    accept(user)
    saved = tomllib.loads(exam_file_of(user))
    assert (saved["repeats"], saved["columns"]["Late penalty"]) == ("last", "deduction")
    assert opened(marks_csv=DOUBTFUL, exam_toml=exam_file_of(user)).view.results.problems == ()

    again = opened(saved_raterboard=review_bytes(review_of(user.analysis)))
    assert (again.view.results.problems, again.work.exam) == ((), user.work.exam)
    reading = Reading(again.view.results.layouts, again.analysis.marks, again.analysis.grader)
    assert worked_row(reading).sums.lines["as_marked"].iloc[-1] == "53 − 10 = 43"


def test_the_downloaded_exam_file_does_not_count_a_marks_parts_as_well():
    header = "Student,Grade/50.00,Q. 1 /25.00,Q. 2 /25.00\n"
    files = {
        "Ng_csv": header + "a,18,8,10\nb,29,20,9\nc,32,14,18\nd,41,22,19\n",
        "Roy_csv": header + "a,20,9,11\nb,27,19,8\nc,35,15,20\nd,40,23,17\n",
    }
    exam_file = exam_file_of(opened(**files, exam_toml='sheets_are = "raters"'))
    composites = opened(**files, exam_toml=exam_file).analysis.grader.operational.composites
    assert composites.values.tolist() == [19, 28, 33.5, 40.5]


def test_a_column_for_each_examinee_shows_only_that_examinees_column():
    marks = "Rater,001,002,003\nP,5,6,7\nQ,4,6,9\n"
    user = opened(marks_csv=marks, exam_toml='headings_are = "examinees"')
    analysis = user.view.results.analysis
    row = worked_row(Reading(user.view.results.layouts, analysis.marks, analysis.grader))
    assert row.columns["cells"].tolist() == ["P | Q", "5 | 4"]


def test_the_mapping_form_keeps_what_it_has_no_box_for():
    typed = {"item": "", "rater": "", "role": "", "position": ""}
    sitting = ColumnRule("ignore", only="June")
    assert edited(sitting, typed | {"holds": "ignore"}) == sitting
    assert edited(sitting, typed | {"holds": "detail"}) == ColumnRule("detail", only="June")
    stand_in = ColumnRule("score", role="final", unless="Manual")
    assert edited(stand_in, typed | {"holds": "score"}) == ColumnRule("score", unless="Manual")
    assert edited(stand_in, typed | {"holds": "ignore"}) == ColumnRule("ignore")
