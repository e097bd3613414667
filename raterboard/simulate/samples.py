"""The simulated samples. Three have the papers' designs and variances; every mark is made up."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

import pandas as pd

from raterboard.core.exam import Exam, GradeRules, ItemRules, ObjectiveRules
from raterboard.core.presets import PRESETS
from raterboard.simulate import department, national, week
from raterboard.simulate.marked_once import ItemPlan, ObjectivePlan, Plan, as_csv, simulate
from raterboard.simulate.teams import TeamPlan, simulate_teams

SEED = 1

# De Gruijter, Table 1.
_TEAMS = (
    TeamPlan(33, "8", 6.65, "5", 5.79),
    TeamPlan(134, "1", 6.44, "2", 6.99),
    TeamPlan(120, "2", 7.03, "3", 7.35),
    TeamPlan(16, "3", 7.59, "8", 7.47),
    TeamPlan(119, "3", 6.87, "6", 6.87),
    TeamPlan(123, "4", 6.48, "5", 6.20),
    TeamPlan(138, "5", 5.60, "7", 6.49),
    TeamPlan(76, "6", 6.57, "8", 6.59),
    TeamPlan(39, "7", 6.96, "8", 6.40),
    TeamPlan(50, "7", 6.19, "3", 6.55),
    TeamPlan(26, "7", 6.87, "4", 6.38),
)


def _workloads(table: str) -> dict[str, float]:
    return {rater: float(n) for rater, n in (entry.split(":") for entry in table.split())}


# Longford, Tables 2 and 3. The paper gives no essay's mean, so each is mid-scale.
_PSYCHOLOGY_A = _workloads(
    "102:1 103:368 104:350 106:25 107:439 108:442 109:1 111:399 112:574 113:551 114:538 115:580 "
    "117:2 120:657 122:552 124:582 180:9 181:6 182:72 183:59 187:1 190:37 999:14"
)
_PSYCHOLOGY_B = _workloads(
    "100:451 101:405 102:564 106:726 107:4 108:1 109:535 110:495 116:295 117:413 118:321 119:353 "
    "120:3 121:498 123:484 125:433 152:1 180:125 181:115 182:1 183:3 190:21 196:1 999:12"
)
PSYCHOLOGY = Plan(
    examinees=6259,
    items=(
        ItemPlan("A", _PSYCHOLOGY_A, 4.5, 6.07, 0.041, 1.089, checked=299),
        ItemPlan("B", _PSYCHOLOGY_B, 4.5, 5.28, 0.113, 1.315, checked=299),
    ),
    objective=ObjectivePlan(mean=59, sd=16.2, top=97.75),
)


def _panel(first: int) -> dict[str, float]:
    """Fifty raters: 45 with hundreds of scripts, and five who helped out."""
    shares = [*range(580, 1021, 10), 60, 25, 8, 3, 1]
    return {str(first + position): share for position, share in enumerate(shares)}


# Longford, Table 2. The paper gives no workloads or objective scores for English: the objective
# has Psychology's mean and spread, as shares of the maximum.
ENGLISH = Plan(
    examinees=36_000,
    items=(
        ItemPlan("A", _panel(101), 4.5, 1.23, 0.123, 1.129, checked=250),
        ItemPlan("B", _panel(201), 4.5, 2.03, 0.146, 0.619, checked=250),
        ItemPlan("C", _panel(301), 4.5, 1.63, 0.141, 0.874),
    ),
    objective=ObjectivePlan(mean=32, sd=8.8, top=53),
)

SCHOOLS = Plan(
    examinees=12_000,
    items=(ItemPlan("essay", {f"R{j:02}": 1 for j in range(1, 41)}, 4.5, 2, 0.14, 0.8, 600),),
    objective=ObjectivePlan(mean=30, sd=8, top=50, step=1),
    dealing="by ability of centre",
    centre_size=60,
)


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    exam: Exam
    ratings: Callable[[int], pd.DataFrame]  # in the plain form, from a seed
    saved: Callable[[pd.DataFrame], dict[str, bytes]] | None = None


SAMPLES = {
    "de-gruijter": Sample(
        "Teams of two",
        "949 essays, each marked by two of 8 raters, with the team sizes and means of "
        "de Gruijter's paper.",
        Exam(
            name="De Gruijter's teams (simulated)",
            items={"essay": ItemRules(max=Decimal(10))},
            grades=GradeRules(("fail", "pass", "merit"), (Decimal("5.5"), Decimal(8))),
        ),
        lambda seed: simulate_teams(_TEAMS, true_sd=1.5, phi=1.174, unanswered=75, seed=seed),
    ),
    "psychology": Sample(
        "AP Psychology",
        "6,259 examinees and two essays marked once, with 299 of each checked, as in "
        "Longford's paper.",
        replace(
            PRESETS["psychology"],
            name="AP Psychology (simulated)",
            allocation="random",
            pooled_raters=("999",),
        ),
        lambda seed: simulate(PSYCHOLOGY, seed).ratings,
    ),
    "english": Sample(
        "AP English",
        "36,000 examinees, three essays and 150 raters. Essay C has no second marks, as in "
        "Longford's paper.",
        replace(PRESETS["english"], name="AP English (simulated)", allocation="random"),
        lambda seed: simulate(ENGLISH, seed).ratings,
    ),
    "schools": Sample(
        "Dealt by school",
        "12,000 essays, with each of 40 raters given schools of like ability. Some schemes "
        "mistake a strong school for a lenient rater.",
        Exam(
            name="Dealt by school (simulated)",
            objective=ObjectiveRules(weight=Decimal(1), max=Decimal(50)),
            items={"essay": ItemRules(max=Decimal(9), weight=Decimal("5.5"))},
            grades=GradeRules(tuple("EDCBA"), tuple(map(Decimal, (35, 48, 60, 72)))),
        ),
        lambda seed: simulate(SCHOOLS, seed).ratings,
    ),
    "department": Sample(
        "A department",
        "180 dissertations, each marked by a supervisor and a second marker who then agree, in a "
        "workbook with a row for each student.",
        department.EXAM,
        lambda seed: department.dissertations(seed).ratings,
        department.saved,
    ),
    "national": Sample(
        "A national exam",
        "A tenth of one: 50,000 scripts dealt by school to 150 raters, with seeds and optional "
        "questions, as a marking system exports them.",
        national.EXAM,
        lambda seed: national.marking(seed).ratings,
        national.saved,
    ),
    "week": Sample(
        "A marking week",
        "Day 5 of 6, with 24 raters in four panels, and daily seeds and checks. One rater went "
        "wrong on day 4, another has come back into line, and a third is harsher on one group. "
        "See the Marking and Groups pages.",
        week.EXAM,
        week.marking,
        week.saved,
    ),
}


def sample_files(name: str) -> dict[str, bytes]:
    """The sample as its users would keep it."""
    sample = SAMPLES[name]
    ratings = sample.ratings(SEED)
    return sample.saved(ratings) if sample.saved else {f"{name}.csv": as_csv(ratings)}
