"""Every released format opens whole. The fixtures are simulated, and are never written again."""

import io
import json
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest

import raterboard
from raterboard.core.decisions import Title
from raterboard.core.ticks import TICKS
from raterboard.grading.approval.making import withdrawn
from raterboard.intake.files import File
from raterboard.report.working import working
from raterboard.storage.review import review_of
from raterboard.storage.review_file import FORMAT, read_review, review_bytes
from tests.helpers import finding_codes, refusal

FIXTURES = Path(__file__).parent / "fixtures"
NAMES = [*(f"format-{version}" for version in range(1, FORMAT + 1)), "format-2-rules"]
FINGERPRINT = "321D DE08 DF36 35B9 7177 0BBB 39A1 A249"


def fixture(name):
    return read_review(File.at(FIXTURES / f"{name}.raterboard"))


def analysed(*marks):
    return raterboard.analyse(marks, schemes="additive")


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_whole_and_stays_so_when_saved_again(saved, name):
    expected = pd.read_csv(FIXTURES / f"{name}.csv", dtype={"examinee": str})
    for path in FIXTURES / f"{name}.raterboard", saved(fixture(name)):
        report = analysed(path, FIXTURES / "late.csv")
        pd.testing.assert_frame_equal(report.final_grades[expected.columns], expected)
        summary = report.summary
        assert summary["approval"].items() >= {"name": "The chair", "date": "2026-07-01"}.items()
        assert (len(summary["overrides"]), summary["inputs"][0]["name"]) == (1, "de-gruijter.csv")
        assert "approval-altered" not in finding_codes(report)


def test_format_2_keeps_deductions_details_and_findings():
    report = analysed(FIXTURES / "format-2.raterboard")
    row = report.final_grades.set_index("examinee").loc["E010"]
    assert (row["Name"], row["Grade (detail)"], row["deduction"]) == ("Person 010", "Year 12", 1.25)
    assert "details-differ" in finding_codes(report)


@pytest.mark.parametrize("name", ["format-2-rules", "format-3"])
def test_notes_attempts_letters_and_held_back_marks_are_kept(name):
    report = analysed(FIXTURES / f"{name}.raterboard")
    sums, marks = working(report.analysis, None, "E001"), report.analysis.marks
    given = sums.ratings[["attempt", "letter", "score"]].to_numpy().tolist()
    assert given == [["Resit", "B+", 7], ["Resit", "A", 9]]
    assert 'Of 2 attempts, the last counts, which is attempt "Resit".' in sums.notes
    assert {"attempts", "self-marks", "marks-absent", "after-approval"} <= finding_codes(report)
    assert marks.held_back["score"].tolist() == [9, 8]
    days = marks.ratings["day"][marks.ratings["examinee"] == "E001"]
    assert set(pd.to_datetime(days, unit="D")) == {pd.Timestamp(2026, 6, 20)}


def test_format_3_keeps_the_sign_off_and_the_sources(saved):
    review = fixture("format-3")
    decisions = review.decisions
    assert decisions.title == Title("Summer essay", "History", "2025/26")
    assert decisions.approval.fingerprint == decisions.second_signature.fingerprint == FINGERPRINT
    assert decisions.approval.is_intact
    first = decisions.history[0]
    assert (first.who, first.time) == ("The preparer", datetime(2026, 7, 1, 9, 30, tzinfo=UTC))
    names = [source[0].name for source in review.marks.sources]
    assert names == ["de-gruijter.csv", "resits.csv", "entries.csv", "after.csv"]
    # The resit that came after the approval: marks of 9 and 8, objective 2 and 0.5 off.
    free = analysed(saved(replace(review, decisions=withdrawn(decisions))))
    assert free.grades.set_index("examinee").loc["E013", "operational_composite"] == 8.5 + 1 - 0.5


def test_format_4_tells_the_approved_marks_from_late_ones():
    approval = fixture("format-4").decisions.approval
    assert approval.conventions.steps == {"essay": TICKS // 2}
    assert approval.released_late["examinee"].tolist() == ["A1", "E002"]
    assert set(approval.ungraded["examinee"]) == {"E002", "E003"}
    late = analysed(FIXTURES / "format-4.raterboard").analysis.fit.late
    assert (late.count, len(late.approved.examinees)) == (4, 949)


def test_an_older_approval_is_fitted_to_all_the_marks_even_when_saved_again(saved):
    late = pd.DataFrame({"examinee": "L1", "rater": ["1", "5"], "score": 5})
    assert analysed(saved(fixture("format-1")), late).analysis.fit.late is None


def test_the_same_grades_have_the_same_fingerprint_in_an_older_format():
    assert fixture("format-2-rules").decisions.approval.fingerprint == FINGERPRINT


def test_saving_a_reopened_review_gives_the_same_bytes(saved):
    once = review_of(analysed(FIXTURES / "format-3.raterboard").analysis)
    assert review_bytes(review_of(analysed(saved(once)).analysis)) == review_bytes(once)


def altered(tmp_path, part, change):
    path = tmp_path / "altered.raterboard"
    with (
        zipfile.ZipFile(FIXTURES / "format-3.raterboard") as old,
        zipfile.ZipFile(path, "w") as new,
    ):
        for name in old.namelist():
            data = old.read(name)
            if name == part == "review.json":
                change(about := json.loads(data))
                data = json.dumps(about)
            elif name == part:
                data = change(pd.read_parquet(io.BytesIO(data))).to_parquet()
            new.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("released.parquet", lambda t: t.assign(grade=t["grade"].mask(t.index == 0, "fail"))),
        ("released.parquet", lambda t: t.assign(composite=t["composite"] + 0.01 * (t.index == 5))),
        ("review.json", lambda about: about["overrides"][0].update(grade="merit")),
        ("review.json", lambda about: about["overrides"].clear()),
    ],
    ids=["a grade", "a composite", "an override", "an override removed"],
)
def test_an_altered_approval_says_so_even_when_saved_again(tmp_path, saved, part, change):
    report = analysed(altered(tmp_path, part, change))
    assert "approval-altered" in finding_codes(report)
    assert "approval-altered" in finding_codes(analysed(saved(review_of(report.analysis))))


@pytest.mark.parametrize(
    "cells", [{"examinee": 10**6}, {"role": 9}, {"source": 7}, {"score": 1e300}, {"rater": None}]
)
def test_marks_that_no_release_can_have_saved_are_refused(tmp_path, cells):
    assert "damaged" in refusal(altered(tmp_path, "ratings.parquet", lambda t: t.assign(**cells)))
