"""A stopped rater's marks count for nothing, and the new marks take their place."""

import io
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.intake.exam_file import exam_settings
from raterboard.plans.remarking.listing import _groundwork
from raterboard.plans.replacing import replacement_marks
from raterboard.report.sign_off import before_approval
from raterboard.report.working import working
from raterboard.simulate.samples import SAMPLES, SEED
from raterboard.storage.review import approved, review_of
from raterboard.storage.review_file import review_bytes
from tests.helpers import as_marked, exported, finding_texts, frame, problems_of, refusal

EXAM = {"items": {"essay": {"max": 20}}, "grades": {"labels": ["fail", "pass"], "cuts": [10]}}
COLUMNS = "examinee rater score role date"
SINGLE = (
    "a H 12 operational 2026-06-01; b H 4 operational 2026-06-03; c H 5 operational 2026-06-03; "
    "c P 11 check 2026-06-03; d P 13 operational 2026-06-03; d H 2 check 2026-06-03; "
    "e Q 9 operational 2026-06-02"
)
DOUBLE = "a H 4; a P 12; b P 8; b Q 10; c Q 14; c P 16"


def stopping(rater="h", day=date(2026, 6, 3), **more):
    return {"stopped": [{"rater": rater, "from": day, "reason": "Seeds low", **more}]}


def run(rows, exam, columns=COLUMNS):
    return raterboard.analyse(frame(rows, columns), EXAM | exam, "additive")


@pytest.mark.parametrize("rules", [{}, {"missing_parts": "zero"}, {"remarks": "replace"}])
def test_an_examinee_has_no_grade_until_a_new_mark_takes_the_stopped_ones_place(rules):
    report = run(SINGLE, stopping() | rules)
    assert as_marked(report) == {"a": 12, "b": None, "c": None, "d": 13, "e": 9}
    assert report.waiting[["examinee", "stopped_rater"]].to_numpy().tolist() == [
        ["b", "H"],
        ["c", "H"],
    ]
    assert report.waiting["rater"][1] == "Q"  # P has seen that script
    assert "no grade for 2 examinees" in finding_texts(report, "waiting-for-marks")
    assert "2 examinees are waiting" in before_approval(report.analysis)[0]
    assert "stopped its rater" in working(report.analysis, None, "b").notes[0]

    back = f"{SINGLE}; b Q 10 remark 2026-06-04; c Q 12 operational 2026-06-04"
    report = run(back, stopping() | rules)
    assert as_marked(report) == {"a": 12, "b": 10, "c": 12, "d": 13, "e": 9}
    assert report.waiting.empty


@pytest.mark.parametrize(
    ("rules", "composite"), [({}, 13), ({"remarks": "replace"}, 13), ({"combine": "sum"}, 26)]
)
def test_under_double_marking_the_new_mark_joins_the_sound_one(rules, composite):
    exam = stopping(day=None) | rules
    assert as_marked(run(DOUBLE, exam, "examinee rater score"))["a"] is None
    files = [frame(DOUBLE), frame("a Q 14 remark", "examinee rater score role")]
    assert as_marked(raterboard.analyse(files, EXAM | exam, "additive"))["a"] == composite


def test_a_board_may_grade_from_the_other_marks_and_an_agreed_mark_stands():
    exam = stopping(day=None, grade_from_rest=True)
    assert as_marked(
        run(f"{DOUBLE}; d H 3", exam | {"combine": "mean"}, "examinee rater score")
    ) == {
        "a": 12,
        "b": 9,
        "c": 15,
        "d": None,
    }
    files = [frame(DOUBLE), frame("a Board 11 agreed", "examinee rater score role")]
    assert as_marked(raterboard.analyse(files, EXAM | stopping(day=None), "additive"))["a"] == 11


def test_a_stopped_adjudicators_scripts_go_out_for_another_final_mark():
    files = [frame(DOUBLE), frame("b Chief 3 final", "examinee rater score role")]
    report = raterboard.analyse(files, EXAM | stopping("Chief", None), "additive")
    assert as_marked(report)["b"] is None
    assert replacement_marks(report.analysis).to_numpy().tolist() == [["b", "essay", "H", "final"]]


def test_a_stop_that_would_miss_its_marks_is_asked_about():
    assert 'Did you mean "Hughes"?' in refusal(frame("a Hughes 3"), stopping("Hughs", None))
    (undated,) = problems_of(frame("a H 3; b P 4"), stopping())
    assert undated.likely.settings == {"stopped": [{"rater": "h", "reason": "Seeds low"}]}
    marks = frame(SINGLE.replace("2026", "2027"), COLUMNS)
    assert problems_of(marks, stopping())[0].likely.settings == {"stopped": []}


@pytest.mark.parametrize(("new", "best"), [(3, 6), (15, 15)])
def test_a_stopped_attempt_may_be_the_best_and_its_new_mark_joins_no_other(new, best):
    exam = EXAM | stopping(day=None) | {"attempts": "best"}
    marks = frame("a H 12 1; a P 6 2; b Q 9 1; c P 9 1", "examinee rater score attempt")
    assert as_marked(raterboard.analyse(marks, exam, "additive"))["a"] is None
    back = frame(f"a Q {new} remark", "examinee rater score role")
    assert as_marked(raterboard.analyse([marks, back], exam, "additive"))["a"] == best


def test_a_re_marker_can_be_stopped_from_a_day_though_worksheets_have_no_dates():
    exam = {"stopped": [*stopping()["stopped"], *stopping("Q")["stopped"]]}
    files = [frame(SINGLE, COLUMNS), frame("b Q 10 remark", "examinee rater score role")]
    composites = as_marked(raterboard.analyse(files, EXAM | exam, "additive"))
    assert (composites["b"], composites["e"]) == (None, 9)


def test_a_new_mark_with_no_role_is_no_check_and_a_spare_one_is_pointed_out():
    exam = stopping(day=None) | {"second_marks": "check"}
    report = run("a H 4; b P 8; a P 12; b Q 2; c H 1; c P 8; c Q 10", exam, "examinee rater score")
    assert as_marked(report) == {"a": 12, "b": 8, "c": 9}
    assert 'needed for examinee "c"' in finding_texts(report, "raters-stopped")


def test_new_marks_that_cannot_take_the_place_and_a_stop_that_misses_are_pointed_out():
    def with_back(marks, back, exam):
        files = [marks, frame(back, "examinee rater score role")]
        return raterboard.analyse(files, EXAM | exam, "additive")

    assert as_marked(with_back(frame(DOUBLE), "a P 17 remark", stopping(day=None)))["a"] is None
    marks = frame("a H 1; b H 2; c H 3; d P 4")
    mistyped = with_back(marks, "a Q 9 remark; b Q 9 remark; d Q 9 remark", stopping(day=None))
    assert '"d"' in finding_texts(mistyped, "replacement-strays")
    wanted = replacement_marks(mistyped.analysis, ["h", " p"])
    assert wanted[["examinee", "rater"]].to_numpy().tolist() == [["c", "P"]]
    assert finding_texts(run(SINGLE, stopping(day=date(2026, 7, 3))), "stop-idle")


def test_no_re_mark_goes_to_a_rater_with_an_open_alert():
    sample = SAMPLES["week"]
    report = raterboard.analyse(sample.ratings(SEED), sample.exam, "joint")
    assert "R0007" in report.analysis.fit.watch.open_alerts()
    assert all("R0007" not in each.remarkers.names for each in _groundwork(report.analysis)[0])


def test_with_every_mark_stopped_there_is_still_a_report():
    report = raterboard.analyse(frame("a H 4; b H 8"), EXAM | stopping(day=None))
    assert report.waiting["examinee"].tolist() == ["a", "b"]
    assert {"report.pdf", "replacements.zip"} <= set(exported(report, ["csv", "xlsx", "pdf"]))


def test_where_days_are_numbered_a_stop_gives_the_number():
    numbered = SINGLE.replace("2026-06-0", "")
    assert "from_day" in refusal(frame(numbered, COLUMNS), stopping())
    report = run(numbered, stopping(day=None, from_day=3))
    assert as_marked(report) == as_marked(run(SINGLE, stopping()))


def test_a_saved_review_keeps_the_stopped_marks_and_approval_leaves_room_for_the_new(tmp_path):
    report, path = run(SINGLE, stopping()), tmp_path / "saved.raterboard"
    path.write_bytes(review_bytes(review_of(report.analysis)))
    assert as_marked(raterboard.analyse(path)) == as_marked(report)
    lifted = raterboard.analyse(path, EXAM)
    assert as_marked(lifted) == as_marked(run(SINGLE, {}))
    assert "count again" in finding_texts(lifted, "stop-lifted")
    assert not finding_texts(raterboard.analyse(path, EXAM | stopping("H")), "stop-lifted")
    path.write_bytes(review_bytes(approved(report.analysis, "The chair", date(2026, 7, 1))))
    late = raterboard.analyse([path, frame("b Q 10 remark 2026-06-04", COLUMNS)])
    assert (as_marked(late)["b"], as_marked(late)["c"], late.analysis.final.counts.late) == (
        10,
        None,
        1,
    )


def test_no_result_depends_on_a_stopped_mark_and_no_script_goes_to_a_stopped_rater():
    marks, exam = SAMPLES["week"].ratings(SEED), exam_settings(SAMPLES["week"].exam)
    rater, day = "R0007", sorted(marks["date"].dropna().unique())[2]
    exam |= stopping(rater, pd.Timestamp(day).date())
    gone = (marks["rater"] == rater) & (marks["date"] >= day)
    scrambled = marks.assign(score=marks["score"].mask(gone, np.arange(len(marks)) % 5))
    first, second = (
        raterboard.analyse(each, exam, "joint") for each in (marks, scrambled.sample(frac=1))
    )
    for table in "raters", "final_grades", "alerts", "flags", "seeds", "waiting":
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table))
    assert len(first.waiting) == (gone & (marks["role"] == "operational")).sum() > 0
    assert rater not in {*first.waiting["rater"], *first.remarks(200)["rater"]}
    with zipfile.ZipFile(io.BytesIO(exported(first)["replacements.zip"])) as sheets:
        assert len(sheets.namelist()) == first.waiting["rater"].nunique()
