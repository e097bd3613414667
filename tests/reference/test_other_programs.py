"""Raterboard against the committed output of lme4 and TAM. README.md says how that was made."""

from pathlib import Path

import pandas as pd
import pytest

import raterboard
from tests.helpers import ROOT, by_rater

HERE = Path(__file__).parent
TOLERANCE = 0.001


def recorded(name, **where):
    table = pd.read_csv(HERE / name, dtype={"rater": str})
    for column, value in where.items():
        table = table[table[column] == value]
    return table


def plain_marks(sample, item):
    """One item's ratings, with no covariate or centre: lme4's formula has neither."""
    marks = pd.read_csv(ROOT / f"sample_data/{sample}.csv", dtype=str)
    if "item" in marks:
        marks = marks[marks["item"] == item]
    marks = marks[marks["rater"] != "999"]
    return marks.filter(["examinee", "rater", "score", "role"])


@pytest.mark.parametrize(
    ("sample", "item"),
    [("de-gruijter", "essay"), ("psychology", "A"), ("psychology", "B"), ("schools", "essay")],
)
def test_joint_with_a_random_allocation_gives_lme4s_fit(sample, item):
    report = raterboard.analyse(plain_marks(sample, item), {"allocation": "random"}, "joint")

    [lme4] = recorded("lme4_variances.csv", sample=sample, item=item).itertuples()
    expected = {
        "true": lme4.var_examinee,
        "leniency": lme4.var_rater,
        "inconsistency": lme4.var_error,
    }
    variances = report.summary["items"]["essay"]["variances"]["joint"]
    assert variances == pytest.approx(expected, abs=TOLERANCE)

    # Raterboard's zero leaves the mean score where it is, and lme4's is the average rater.
    modes = recorded("lme4_raters.csv", sample=sample, item=item).set_index("rater")["mode"]
    leniency = by_rater(report, "joint")
    centred = leniency - leniency.mean()
    assert centred.to_dict() == pytest.approx((modes - modes.mean()).to_dict(), abs=TOLERANCE)


@pytest.mark.parametrize("form", ["rating-scale", "partial-credit"])
def test_rasch_gives_tams_severities(form):
    report = raterboard.analyse(HERE / f"{form}.csv", {"rasch_form": form}, "rasch")

    expected = recorded("tam_raters.csv", form=form).set_index("rater")["severity"]
    severity = by_rater(report, "rasch", "severity_logit", item="Q1")
    assert severity.to_dict() == pytest.approx(expected.to_dict(), abs=TOLERANCE)
