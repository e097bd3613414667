"""What a trial or an option promises is what adopting it gives."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache

import pandas as pd
import pytest

import raterboard
from benchmarks.reliability import ESSAY, simulate
from raterboard.analyser import Analyser
from raterboard.core.decisions import Decisions, Override
from raterboard.intake.exam_file import parse_exam
from raterboard.report import boundaries, cumulative, final, options
from raterboard.storage.inputs import open_by_kind
from tests.helpers import frame

KNOWN = simulate(replace(ESSAY, examinees=300, raters=6, twice=True, leniency_sd=3), 4)
OVERRIDES = Decisions(
    tuple(Override(f"E{n:06}", "", "C", "Appeal", date(2026, 6, 1)) for n in range(40))
)


@cache
def analyser():
    return Analyser([opened for _, opened in open_by_kind([KNOWN.ratings]).marks])


def exam(policy=None, low_is_good=False, **grades):
    rules = {"labels": list("EDCBA"), "cuts": [14, 20, 24, 29], **grades}
    if low_is_good:
        rules["labels"] = list("ABCDE")
    policy = {"scheme": "joint", **(policy or {})}
    return parse_exam(KNOWN.exam | {"grades": rules, "policy": policy, "low_is_good": low_is_good})


def run(settings, decisions=OVERRIDES):
    return analyser().run(settings, decisions, ["joint"])


@pytest.mark.parametrize(
    "settings",
    [
        exam({"scheme": "operational"}, keep_shares=True),
        exam({"never_lower": True, "cap": 1}, round_to=1),
        exam({"never_lower": True}, keep_shares=True),
        exam({"never_lower": True}, low_is_good=True, round_to=1),
    ],
)
def test_a_trial_gives_the_grades_that_adopting_it_does(settings):
    analysis = run(settings)
    table = boundaries.near_each(analysis).set_index("cut")
    for boundary, column, easier in ((1, "easier_by_1", 1), (2, "harder_by_2", -2)):
        was = settings.grades.cuts[boundary]
        tried = boundaries.trial(analysis, boundary, was - settings.sign * easier)
        after = run(tried.adopted_in(settings)).final
        assert tried.grade.tolist() == after.grade.tolist()
        rise = settings.sign * (after.grade - analysis.final.grade)
        assert table.loc[float(was), column] == (rise * easier > 0).sum() == len(tried.moved) > 0
        assert f"{'up' if easier > 0 else 'down'} from" in boundaries.trial_sentence(
            analysis, tried
        )
        shares = boundaries.trial_shares(analysis, tried).set_index("grade")
        assert shares["holding_tried"].to_dict() == after.holding
        assert (shares.index[0], shares["reaching_tried"].iloc[-1]) == ("A", 100)
        movers = analysis.sitting.examinees[rise != 0]
        assert set(boundaries.trial_movers(analysis, tried)["examinee"]) == set(movers)


def test_a_cut_cannot_meet_its_neighbour():
    analysis = run(exam(cuts=[14, 20, 22, 29]))
    with pytest.raises(ValueError, match="must stay below the next one, which is 22"):
        boundaries.trial(analysis, 1, Decimal(22))


@pytest.mark.parametrize(("boundary", "cut"), [(3, 1000), (0, -5), (0, 0)])
def test_a_cut_that_the_settings_would_question_cannot_be_tried(boundary, cut):
    assert "Composites run from 0 to" in boundaries.why_not(run(exam()), boundary, Decimal(cut))


def test_a_moved_cut_is_on_record_until_it_is_put_back():
    settings = exam()
    for cut, said in [(27, "from 29 to 27"), (26, "from 29 to 26"), (29, "")]:
        settings = boundaries.trial(run(settings), 3, Decimal(cut)).adopted_in(settings)
        sentence = final.moved_cuts_sentence(settings)
        assert f"the cut for A {said}" in sentence if said else not sentence


def few(scores, top=10, **settings):
    marks = frame("; ".join(f"e{n} P {score}" for n, score in enumerate(scores)))
    return raterboard.analyse(
        marks, {"items": {"essay": {"max": top}}} | settings, "joint"
    ).analysis


def test_cumulative_percentages_by_hand():
    grades = {"labels": ["x", "y"], "cuts": [6]}
    table = cumulative.by_mark(few([4, 6, 6, 7], grades=grades))
    assert table.to_numpy().tolist() == [
        [7, "y", 1, 25], [6, "y", 2, 75], [5, "x", 0, 75], [4, "x", 1, 100]
    ]  # fmt: skip
    table = cumulative.by_mark(few([4, 6, 6, 7], grades=grades, low_is_good=True))
    assert table.to_numpy().tolist() == [
        [4, "x", 1, 25], [5, "x", 0, 25], [6, "y", 2, 75], [7, "y", 1, 100]
    ]  # fmt: skip


def test_grades_that_are_one_mark_wide_still_count_those_who_would_cross():
    analysis = few([4, 5, 5, 6, 7], grades={"labels": ["x", "y", "z"], "cuts": [5, 6]})
    table = boundaries.near_each(analysis)
    assert table.to_numpy().tolist() == [["z / y", 6, 40, 3, 2, 1, 2], ["y / x", 5, 80, 1, 1, 2, 3]]
    assert "easier, 3 examinees would get a better grade" in boundaries.headline(analysis)


def test_a_fine_scale_is_shown_in_whole_marks_unless_it_is_short():
    table = cumulative.by_mark(few([59.99, 60, 60.7, 61.25], top=100))
    assert table.to_numpy().tolist() == [[61, 1, 25], [60, 2, 75], [59, 1, 100]]
    assert cumulative.one_mark(few([1.3, 2.7, 4], top=5)) == Decimal("0.1")


def test_an_earlier_sitting_is_compared_in_percent_of_the_maximum():
    now, earlier = few([4, 6, 6, 7]), cumulative.distribution(few([7, 10, 11, 12, 15], top=20))
    assert cumulative.by_mark(now, earlier)["earlier_percent"].tolist() == [20, 40, 80, 80]
    assert "out of 20 and not 10" in cumulative.about_earlier(now, earlier)
    turned = cumulative.distribution(few([4, 6, 7], low_is_good=True))
    assert "earlier_percent" not in cumulative.by_mark(now, turned)
    assert "runs the other way" in cumulative.about_earlier(now, turned)


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        (exam({"scheme": "operational"}), 6),
        (
            exam(
                {"cap": 1, "never_lower": True, "reason": "Fair"},
                low_is_good=True,
                keep_shares=True,
            ),
            7,
        ),
    ],
)
def test_each_option_gives_the_grades_that_adopting_it_does(settings, rows):
    analysis = run(settings)
    table = options.side_by_side(analysis)
    assert len(table) == table["option"].nunique() == rows
    assert table["standing"].str.lower().str.contains("adopted").sum() == 1
    found = []
    for option in options.options(analysis):
        after = run(option.adopted_in(settings), Decisions())
        assert options.adopted(after) == option
        assert not after.exam.policy.reason
        wrong = after.true_composites.tally(after.final.grade).wrong
        found.append((after.final.counts.up, after.final.counts.down, wrong))
    columns = ["up", "down", "wrong_grades"]
    pd.testing.assert_frame_equal(table[columns], pd.DataFrame(found, columns=columns))


def test_a_scheme_that_changes_no_mark_is_no_option():
    fair = simulate(replace(ESSAY, examinees=100, raters=4, twice=True, leniency_sd=0), 2)
    report = raterboard.analyse(fair.ratings, fair.exam, "joint")
    assert not report.raters["leniency"].any()
    assert options.side_by_side(report.analysis)["option"].tolist() == ["As marked"]
