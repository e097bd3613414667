"""The figures on the Marking page, against counts made from the files, and the raters' panels."""

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.report import alerts, progress, rater_days
from raterboard.simulate import week
from raterboard.simulate.samples import SEED
from raterboard.storage.review import review_of
from raterboard.storage.review_file import review_bytes
from tests.helpers import OUT_OF_TEN, frame

COLUMNS = "examinee rater score role date"
SMALL = (
    "s  7 definitive 2026-06-01; s P 9 seed 2026-06-01; s Q 7 seed 2026-06-02; "
    "a P 6 operational 2026-06-01; a Q 5 check 2026-06-02; b Q 4 operational 2026-06-02; "
    "c R 3 operational 2026-06-02; d R absent operational 2026-06-02"
)


def analysed(marks, **settings):
    return raterboard.analyse(marks, OUT_OF_TEN | settings, "additive").analysis


def with_panels(heading, names=("1", "1", "2")):
    marks = frame(SMALL, COLUMNS)
    return marks.assign(**{heading: marks["rater"].map(dict(zip("PQR", names, strict=True)))})


def test_the_sample_shows_its_two_lapses_and_its_progress():
    analysis = raterboard.analyse(week.marking(SEED), week.EXAM, "additive").analysis
    assert alerts.attention_sentence(analysis.fit) == (
        'At the end of 5 June 2026, 1 rater has an open alert: "R0007" (severe since 4 June 2026).'
    )
    assert "R0018" in alerts.closed_alerts(analysis.fit)
    assert progress.figures(analysis) == {"Examinees marked": 3600, "Still to be marked": 720}
    assert progress.by_panel(analysis)["raters_with_an_open_alert"].tolist() == [0, 1, 0, 0]
    grid = rater_days.grid(analysis, "essay")
    assert grid.raters[0] == "R0007" and len(grid.of_panel("Panel 2").raters) == 6
    history = rater_days.history(analysis, analysis.fit.watch.open_alerts()["R0007"])
    assert [(since, last) for since, _, last in history.spans] == [(3, 4)]


@pytest.mark.parametrize("sign", [1, -1])
def test_the_grid_counts_each_mark_on_its_own_day(sign):
    analysis = analysed(frame(SMALL, COLUMNS), tolerance=1, low_is_good=sign < 0)
    assert rater_days.grid(analysis, "essay").table().to_numpy().tolist() == [
        ["P", "1 Jun", 2, 1.5 * sign, 1],
        ["Q", "2 Jun", 2, -0.5 * sign, 0],
    ]
    assert "too few dated seeds and checks" in alerts.attention_sentence(analysis.fit)


def test_progress_tells_the_waiting_from_the_absent():
    entries = frame("a X; b X; c Y; d Y; e Y", "examinee centre")
    analysis = analysed([with_panels("panel"), entries])
    counts = progress.figures(analysis)
    assert counts == {"Examinees marked": 3, "Still to be marked": 1, "Absent": 1}
    assert progress.sentence(counts) == "Of 4 examinees to be marked, 75% are done."
    assert progress.by_day(analysis).to_numpy().tolist() == [["1 Jun", 1, 1, 1], ["2 Jun", 2, 2, 3]]
    assert progress.by_panel(analysis).to_numpy().tolist() == [["1", 2, 2, 1, 0], ["2", 1, 1, 1, 0]]


@pytest.mark.parametrize("heading", ["panel", "Team", "Marking panel"])
def test_panels_are_read_with_no_question_and_saved(heading, tmp_path):
    analysis = analysed(with_panels(heading))
    assert analysis.marks.panels == {"P": "1", "Q": "1", "R": "2"}
    saved = tmp_path / "week.raterboard"
    saved.write_bytes(review_bytes(review_of(analysis)))
    assert (
        raterboard.analyse(saved, schemes="additive").analysis.marks.panels == analysis.marks.panels
    )


def test_a_rater_who_moved_is_in_their_latest_panel():
    marks = frame(
        "a P 5 2026-06-02 new; b P 5 2026-06-01 old; c P 6 2026-06-01 old",
        "examinee rater score date panel",
    )
    assert analysed(marks).marks.panels == {"P": "new"}


def test_a_team_of_examinees_is_no_panel():
    marks = frame("a P 5 red; b P 6 blue; c Q 4 red; d Q 5 blue", "examinee rater score Team")
    entries = pd.DataFrame({"examinee": list("abcd"), "centre": "X", "panel": list("1122")})
    analysis = analysed([marks, entries])
    assert not analysis.marks.panels
    assert np.array_equal(analysis.sitting.details.columns, ["Team", "panel"])
