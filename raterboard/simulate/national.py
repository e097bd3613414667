"""A national exam: scripts dealt by school, marked once on screen, with seeds among them."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd

from raterboard.core.exam import Choice, Exam, GradeRules, ItemRules
from raterboard.simulate.marked_once import ItemPlan, Plan, Simulated, as_csv, simulate

_TOP, _INCONSISTENCY = 25, 3.0
_QUESTIONS = {"Q1": 75, "Q2": 38, "Q3": 37}  # and their raters; everyone answers Q2 or Q3
_SEED_SCRIPTS, _SEEDS_EACH = 30, 12
EXAM = Exam(
    name="National exam (simulated)",
    items={question: ItemRules(max=Decimal(_TOP)) for question in _QUESTIONS},
    choices=(Choice(("Q2", "Q3"), best=1),),
    grades=GradeRules(tuple("UEDCBA"), tuple(map(Decimal, (14, 19, 24, 29, 34)))),
)


def marking(seed: int, times: int = 1) -> Simulated:
    """25,000 examinees and 150 raters, or that many `times` over."""
    rng = np.random.default_rng([seed, 1])
    items = tuple(
        ItemPlan(
            question,
            {f"{question[1]}{n:04}": 1.0 for n in range(raters * times)},
            13,
            14,
            0.6,
            _INCONSISTENCY,
            top=_TOP,
        )
        for question, raters in _QUESTIONS.items()
    )
    truth = simulate(Plan(25_000 * times, items, dealing="by centre", centre_size=100), seed)
    ratings = truth.ratings.assign(effect=truth.effects)
    option = rng.choice(["Q2", "Q3"], len(truth.true_scores))
    chosen = option[truth.true_scores.index.get_indexer(pd.Index(ratings["examinee"]))]
    tables = [ratings[(ratings["item"] == "Q1") | (ratings["item"] == chosen)]]
    tables += [_seeds(question, leniency, rng) for question, leniency in truth.leniency.items()]
    ratings = pd.concat(tables, ignore_index=True)
    day = pd.to_timedelta(rng.integers(0, 18, len(ratings)), unit="D")
    ratings["date"] = pd.Timestamp("2026-06-08") + day
    effects = ratings.pop("effect")
    return replace(truth, ratings=ratings, effects=effects)


def _seeds(question: str, leniency: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    definitive = rng.integers(5, 21, _SEED_SCRIPTS)
    script = np.argsort(rng.random((len(leniency), _SEED_SCRIPTS)))[:, :_SEEDS_EACH].ravel()
    effect = leniency.repeat(_SEEDS_EACH)
    score = definitive[script] + effect + rng.normal(0, _INCONSISTENCY**0.5, len(script))
    ids = pd.Index([f"SEED-{question}-{n + 1:02}" for n in range(_SEED_SCRIPTS)])
    seeds = {
        "examinee": ids[script],
        "rater": effect.index,
        "score": np.clip(np.rint(score.to_numpy()), 0, _TOP),
        "role": "seed",
        "effect": effect.to_numpy(),
    }
    standard = {"examinee": ids, "rater": "", "score": definitive, "role": "definitive"}
    return pd.concat([pd.DataFrame(seeds), pd.DataFrame(standard)]).assign(item=question)


def saved(ratings: pd.DataFrame) -> dict[str, bytes]:
    """The marking system's export, and the list of entries."""
    marks = pd.DataFrame(
        {
            "Candidate Number": ratings["examinee"],
            "Question": ratings["item"],
            "Examiner ID": ratings["rater"],
            "Mark": ratings["score"],
            "Mark Type": ratings["role"].replace("operational", "live").str.capitalize(),
            "Date Marked": ratings["date"].dt.strftime("%d/%m/%Y"),
        }
    )
    entries = ratings[["examinee", "centre"]].dropna().drop_duplicates()
    return {
        "national-marks.csv": as_csv(marks),
        "national-entries.csv": as_csv(entries.set_axis(["Candidate Number", "Centre"], axis=1)),
    }
