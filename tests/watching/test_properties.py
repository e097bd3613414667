"""What must never change an alert: later marks, the order of rows, names, and which way is good."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from raterboard.simulate.window import Lapse, Window, simulate_window
from raterboard.watching.words import alert_text
from tests.watching.watched import alerts_of, day

DAYS = 6
LAPSES = {0: Lapse(2, 2, until=3), 3: Lapse(3, -2), 5: Lapse(2, error=3), 8: Lapse(1, 2)}


def awkward(seed):
    """Two items, late checks, late and missing standards, slips, times, and undated marks."""
    rng = np.random.default_rng(seed)
    plan = Window(20, DAYS, 16, 4, 5, top=30, mean=15, true_sd=4, objective=seed % 2 == 0)
    plan = replace(plan, error_sd=1.0, lapses=LAPSES, by_school=seed % 4 > 1)
    one, two = (
        simulate_window(plan, seed + 100 * n).assign(item=name) for n, name in enumerate("AB")
    )
    two = two[(two["date"] >= day(3)) | (two["role"] == "definitive")]
    third = one[one["role"] == "check"].sample(frac=0.3, random_state=seed).assign(rater="Late")
    marks = pd.concat([one, two.drop(columns=["centre", "objective"], errors="ignore"), third])
    marks = marks.reset_index(drop=True)
    unset = (marks["role"] == "definitive") & (rng.random(len(marks)) < 0.2)
    late = marks["role"].isin(["check", "definitive"]) & (rng.random(len(marks)) < 0.3)
    delay = late * rng.integers(1, 4, len(marks)) + rng.random(len(marks)) * 0.99
    marks["date"] = (marks["date"] + pd.to_timedelta(delay, unit="D")).dt.floor("s")
    marks.loc[rng.random(len(marks)) < 0.01, "score"] //= 10
    marks.loc[rng.random(len(marks)) < 0.03, "date"] = pd.NaT
    return marks[~unset]


def as_raised(alerts):
    return [(a.rater, a.item, a.kind, a.date, a.since, alert_text(a)) for a in alerts]


@pytest.mark.parametrize("seed", range(4))
def test_the_marks_up_to_a_day_give_exactly_the_alerts_up_to_that_day(seed):
    marks, settings = awkward(seed), {"items": {}, "allocation": ("random", "unknown")[seed == 2]}
    every = alerts_of(marks, **settings)
    assert len(every) >= 5
    for number in range(1, DAYS + 1):
        last = (day(number) - pd.Timestamp(0)).days
        then = alerts_of(marks[~(marks["date"] >= day(number + 1))], **settings)
        expected = [alert for alert in every if alert.date <= last]
        assert as_raised(then) == as_raised(expected)
        assert [a.is_open for a in then] == [a.is_open or a.closed_on > last for a in expected]


def test_rows_and_names_may_come_in_any_order():
    marks, settings = awkward(4), {"items": {}, "allocation": "random"}
    names = {name: f"x{99 - n}" for n, name in enumerate(sorted(set(marks["rater"]) - {""}))}
    shuffled = marks.sample(frac=1, random_state=1).replace({"rater": names})
    expected = [(names[rater], *rest) for rater, *rest in as_raised(alerts_of(marks, **settings))]
    assert sorted(as_raised(alerts_of(shuffled, **settings))) == sorted(expected)


def test_the_same_raters_are_lenient_where_low_is_good():
    marks, settings = awkward(5), {"items": {}, "allocation": "random"}
    usual = alerts_of(marks, **settings)
    turned = alerts_of(marks.assign(score=30 - marks["score"]), low_is_good=True, **settings)
    assert {alert.kind for alert in usual} == {"lenient", "severe", "erratic"}
    assert [row[:5] for row in as_raised(turned)] == [row[:5] for row in as_raised(usual)]


def test_the_unit_of_the_scale_does_not_matter():
    marks, settings = awkward(6), {"items": {}, "allocation": "random"}
    usual = alerts_of(marks, **settings)
    halved = alerts_of(marks.assign(score=marks["score"] / 2), **settings)
    assert [row[:5] for row in as_raised(halved)] == [row[:5] for row in as_raised(usual)]
