"""Even treatment of groups, against simulated truth and hand calculations."""

import tomllib
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.analyser import Analyser
from raterboard.export.pdf.feedback import feedback_sheet
from raterboard.intake.exam_file import parse_exam
from raterboard.intake.opening import open_input
from raterboard.raters.evenness.words import SHARED_BIAS
from raterboard.report import final, groups, profiles
from raterboard.simulate.groups import COLUMN, GROUP, Groups, simulate_groups
from raterboard.storage.review import approved
from raterboard.storage.review_file import review_bytes
from tests.helpers import OUTSIDE, finding_texts, needs_outside_data, pdf_text, refusal

PLAN = Groups(raters=8, weaker=1.0, odd_raters=True)
RATINGS, UNEVEN_RATER = simulate_groups(PLAN, 901), PLAN.uneven_rater
GRADED = PLAN.exam | {"grades": {"labels": ["F", "P"], "cuts": [22]}}


def analysed(ratings=RATINGS, exam=PLAN.exam, **settings):
    return raterboard.analyse(ratings, exam | settings, "additive")


def uneven(report):
    return set(report.flags["rater"][report.flags["flag"] == "uneven"])


@pytest.fixture(scope="module")
def report():
    return analysed()


def test_the_uneven_rater_is_flagged_and_no_narrow_or_erratic_one(report):
    assert uneven(report) == {UNEVEN_RATER}
    assert list(report.groups) == ["column", "group", "rater", "n", "difference", "low", "high"]
    own = report.groups.set_index(["rater", "group"]).loc[UNEVEN_RATER]
    assert own.loc[GROUP, "low"] < -4 < own.loc[GROUP, "high"] < 0
    assert own["difference"].sum() == pytest.approx(0)
    marked = (RATINGS["rater"] == UNEVEN_RATER) & (RATINGS[COLUMN] == GROUP)
    assert own.loc[GROUP, "n"] == marked.sum()
    assert f'harsher on "{GROUP}"' in groups.headline(report.analysis)


@pytest.mark.parametrize(
    "change",
    [
        {"partners": "leaders", "scripts": 228},
        {"partners": "leaders", "uneven": 7},
        {"dealt_unevenly": True, "scripts": 190, "more_columns": True},
        {"criteria": 3, "top": 5, "mean": 2.7, "true_sd": 1.0, "error_sd": 0.55},
    ],
)
def test_harder_designs_blame_nobody_else(change):
    plan = replace(PLAN, **change)
    assert uneven(analysed(simulate_groups(plan, 902), plan.exam)) == {plan.uneven_rater}


def test_a_narrow_rater_with_much_evidence_on_a_weak_group_is_cleared():
    plan = replace(PLAN, bias=0, scripts=1500, weaker=1.5, error_sd=3.5)
    report = analysed(simulate_groups(plan, 903))
    narrow = report.groups.set_index(["rater", "group"]).loc["R0002", GROUP]
    assert abs(narrow["difference"]) < 1  # the plain gap is 0.4 × 1.5 × 5.5 = 3.3 points
    assert not uneven(report) and SHARED_BIAS in groups.headline(report.analysis)


def test_of_two_who_mark_only_together_neither_is_blamed_or_cleared():
    report = analysed(simulate_groups(Groups(raters=4, partners="pairs"), 904))
    assert not uneven(report) and not {"R0001", "R0002"} & report.analysis.evenness.cleared
    assert "cannot tell which" in groups.headline(report.analysis)


def test_copies_of_a_criterion_add_no_evidence(report):
    copies = pd.concat([RATINGS.assign(item=name) for name in "ABC"])
    thrice = analysed(copies, items={name: {"max": 40} for name in "ABC"}).groups
    pd.testing.assert_frame_equal(thrice, report.groups, atol=0.02)


def test_order_spelling_and_direction_change_nothing(report):
    untidy = RATINGS.sample(frac=1, random_state=1).assign(score=lambda t: 40 - t["score"])
    is_odd = untidy["examinee"].str.endswith("7")
    untidy[COLUMN] = untidy[COLUMN].mask(is_odd, " " + untidy[COLUMN].str.upper())
    turned = analysed(untidy, low_is_good=True, groups=[" first  LANGUAGE", COLUMN])
    pd.testing.assert_frame_equal(turned.groups, report.groups, atol=1e-3)


def test_with_single_marks_it_cannot_tell():
    analysis = analysed(RATINGS.drop_duplicates("examinee")).analysis
    assert "cannot tell" in groups.headline(analysis) and groups.group_table(analysis).empty


def test_an_empty_cell_is_no_group_but_may_be_the_rest(report):
    ticked = analysed(RATINGS.assign(**{COLUMN: RATINGS[COLUMN].where(RATINGS[COLUMN] == GROUP)}))
    expected = report.groups[report.groups["group"] == GROUP].reset_index(drop=True)
    pd.testing.assert_frame_equal(ticked.groups, expected)


def test_a_wrong_or_unusable_column_is_named():
    assert 'Did you mean "First language"?' in refusal(RATINGS, {"groups": ["First langauge"]})
    report = analysed(RATINGS.assign(Name="N" + RATINGS["examinee"]), groups=["Name"])
    assert "different value for nearly everyone" in finding_texts(report, "groups-unusable")
    assert report.groups.empty and "could not be tested" in groups.headline(report.analysis)


def test_the_profile_and_the_sheet_say_so_and_the_sheet_names_no_group(report):
    own = profiles.profiles_of(report.analysis, UNEVEN_RATER)["item 1"]
    assert "uneven" in own.flags and "No concern" not in [c.assessment for c in own.comments]
    sheet = feedback_sheet(report.analysis, UNEVEN_RATER)
    text = pdf_text(sheet)
    assert "harsher on one group" in text and "in line" not in text.lower()
    assert COLUMN not in text and f'"{GROUP}"' not in text


def test_choosing_groups_takes_no_new_fit():
    analyser = Analyser([open_input(RATINGS)])
    before, after = (
        analyser.run(parse_exam(PLAN.exam | {"groups": names}), schemes=["additive"])
        for names in ([], [COLUMN])
    )
    assert after.fit is before.fit and after.case is before.case
    assert after.evenness.flagged == [UNEVEN_RATER] and not before.evenness.flagged


def test_groups_can_be_chosen_for_an_approved_review(tmp_path):
    ratings = RATINGS.assign(**{"School name": "S" + RATINGS["Region"]})
    named = GRADED | {"groups": ["School name"], "columns": {"School name": "centre"}}
    path = tmp_path / "approved.raterboard"
    path.write_bytes(review_bytes(approved(analysed(ratings, named).analysis, "A", date.today())))
    assert set(raterboard.analyse(path, schemes="additive").groups["column"]) == {"Centre"}
    assert uneven(raterboard.analyse(path, {"groups": [COLUMN]}, "additive")) == {UNEVEN_RATER}


def test_moves_and_shares_match_the_final_grades():
    report = analysed(exam=GRADED, policy={"scheme": "additive"})
    own = report.final_grades.query("`First language` == @GROUP")
    up = ((own["as_marked"] == "F") & (own["grade"] == "P")).sum()
    down = ((own["as_marked"] == "P") & (own["grade"] == "F")).sum()
    moves = groups.moves(report.analysis, COLUMN).set_index("examinee_group").loc[GROUP]
    assert up + down and moves.tolist()[:4] == [len(own), up, down, up - down]
    shares = groups.grade_shares(report.analysis, COLUMN).set_index(["examinee_group", "grade"])
    passing = [100 * (own[column] == "P").mean() for column in ("as_marked", "grade")]
    assert shares.loc[GROUP, "P"].tolist() == pytest.approx(passing)


def test_a_small_group_is_shown_nowhere_and_no_total_gives_it_away():
    number = RATINGS["examinee"].str[1:].astype(int)
    place = np.select([number < 4, number < 34, number < 200], ["Tiny", "Next", "Mid"], "Big")
    ratings = RATINGS.assign(Place=place, centre=place)
    report = analysed(ratings, GRADED, groups=["Place"], policy={"scheme": "additive"})
    analysis = report.analysis
    moves, centres = groups.moves(analysis, "Place"), final.by_centre(analysis)
    expected = {"Big": 320, "Mid": 166, "(all others)": 34}
    assert dict(zip(moves["examinee_group"], moves["examinees"], strict=True)) == expected
    assert dict(zip(centres["centre"], centres["examinees"], strict=True)) == expected
    assert set(groups.grade_shares(analysis, "Place")["examinee_group"]) == set(expected)
    assert "Tiny" not in set(report.groups["group"])
    assert 'Most of "(all others)" are in "Next"' in groups.moves_sentence(analysis, "Place")


@needs_outside_data
def test_the_simulated_week_flags_its_uneven_rater_alone():
    week = OUTSIDE / "inputs" / "week"
    exam = tomllib.loads((week / "exam.toml").read_text())
    report = analysed(week / "export_day5.csv", exam, groups=[COLUMN, "Gender"])
    own = report.groups.set_index(["rater", "group"]).loc["Novak", "Other"]
    assert uneven(report) == {"Novak"} and own["low"] < -3.5 < own["high"]
