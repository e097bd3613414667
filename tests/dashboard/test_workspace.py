from dataclasses import replace
from decimal import Decimal

import pytest

from raterboard.core.exam import Exam
from raterboard.core.work import silently
from raterboard.dashboard.workspace import NeedsRoom, Workspace
from raterboard.intake.files import File
from tests.helpers import ROOT


def fit_after(workspace, **changes):
    workspace.set_exam(replace(workspace.exam, **changes))
    workspace.refresh(silently)
    return workspace.analysis.fit


def test_cuts_and_weights_never_fit_again_but_a_scale_does():
    workspace = Workspace()
    workspace.use_sample("de-gruijter")
    first, exam = fit_after(workspace), workspace.exam
    essay = exam.items["essay"]
    assert fit_after(workspace, grades=replace(exam.grades, cuts=(Decimal(4), Decimal(9)))) is first
    assert fit_after(workspace, items={"essay": replace(essay, weight=Decimal(3))}) is first
    assert fit_after(workspace, grades=None, name="Another name") is first
    assert fit_after(workspace, items={"essay": replace(essay, max=Decimal(12))}) is not first


def test_an_upload_replaces_a_sample_and_its_settings():
    workspace = Workspace()
    workspace.use_sample("de-gruijter")
    workspace.add([File("own.csv", b"examinee,rater,score\na,P,70\n")])
    workspace.refresh(silently)
    assert ([name for name, _ in workspace.files], workspace.exam) == (["own.csv"], Exam())


def test_batches_that_join_a_sitting_never_replace_each_other():
    workspace = Workspace()
    for examinee in "ab":
        workspace.add(
            [File("late.csv", f"examinee,rater,score\n{examinee},P,7".encode())], joining=True
        )
        workspace.refresh(silently)
    assert workspace.analysis.sitting.rating_count == 2


def test_a_saved_review_asks_for_room_by_its_rows_rather_than_its_bytes():
    workspace, saved = Workspace(), File.at(ROOT / "tests/storage/fixtures/format-1.raterboard")
    workspace.add([saved, File("damaged.raterboard", b"PK")])
    with pytest.raises(NeedsRoom):
        workspace.refresh(silently, room=12 * len(saved.data))
    workspace.refresh(silently)
    assert workspace.analysis.decisions.approval
    assert "damaged" in workspace.refusals[0].cause


def test_a_refused_file_changes_nothing():
    workspace = Workspace()
    workspace.add([File("marks.csv", b"examinee,rater,score\na,P,7\n")])
    before = fit_after(workspace)
    workspace.add([File("marks.csv", b"%PDF-1.7")])
    workspace.refresh(silently)
    assert workspace.analysis.fit is before
    assert "PDF" in workspace.refusals[0].cause


def test_a_corrected_file_replaces_the_faulty_one_and_others_stay():
    workspace = Workspace()
    header = b"examinee,rater,score\n"
    workspace.add([File("a.csv", header + b"a,P,7\n"), File("b.csv", header + b"b,P,x\n")])
    workspace.refresh(silently)
    assert (workspace.analysis, len(workspace.problems)) == (None, 1)
    workspace.add([File("b.csv", header + b"b,P,5\n")])
    workspace.refresh(silently)
    assert workspace.analysis.sitting.rating_count == 2
