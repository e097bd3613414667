"""False alerts and days of bad marking, in simulation: python -m benchmarks.alerts [SITTINGS]

Exits 1 if a bound is missed. `python -m benchmarks.alerts speed` times a national exam instead.
"""

import sys
import time
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

import raterboard
from raterboard.intake.assemble import assemble
from raterboard.intake.exam_file import parse_exam
from raterboard.intake.opening import open_input
from raterboard.intake.settling import settle
from raterboard.intake.steps import Intake
from raterboard.simulate.window import FIRST_DAY, Lapse, Window, rater_name, simulate_window
from raterboard.watching.watch import watch

FIRST_SEED = 1000  # the thresholds were chosen on seeds below 100
MOST_FALSE, MOST_SECONDS = 5.0, 1.0  # percent of sound raters; CPU time
SINCE, NEVER = 4, 7  # the day of each lapse, and the days that one costs if it is never caught
SHIFTED = {0: Lapse(SINCE, 1), 10: Lapse(SINCE, -1), 20: Lapse(SINCE, 1), 30: Lapse(SINCE, -1)}
DOUBLED = {35: Lapse(SINCE, error=2)}
AT_RANDOM = Window(lapses=SHIFTED | DOUBLED)
BY_SCHOOL = replace(AT_RANDOM, by_school=True)
CHECKED = replace(BY_SCHOOL, seeds=0, checks=6)


@dataclass(frozen=True)
class Scenario:
    title: str
    plan: Window
    allocation: str = "unknown"
    most_days: float = NEVER  # of bad marking after a shift; the bound on false alerts always holds
    centres: bool = True  # are named in the marks

    def exam(self) -> dict[str, Any]:
        return {"allocation": self.allocation, "items": {"essay": {"max": self.plan.top}}}


SCENARIOS = (
    Scenario("Dealt at random", AT_RANDOM, "random", 1.7),
    Scenario("By school: seeds alone", BY_SCHOOL, most_days=3.4),
    Scenario(
        "By school, with an objective score", replace(BY_SCHOOL, objective=True), most_days=3.4
    ),
    Scenario("By school, wrongly declared random", BY_SCHOOL, "random", 3.4),
    Scenario("The same, with no centres named", BY_SCHOOL, "random", 3.4, centres=False),
    Scenario("By school: 6 checks a day and no seeds", CHECKED),
    Scenario("The same, with four partners each", replace(CHECKED, checkers="neighbours")),
    Scenario("The same, all checked by one senior", replace(CHECKED, checkers="senior")),
    Scenario("At random; sound leniency has SD 0.4", replace(AT_RANDOM, leniency_sd=0.4), "random"),
    Scenario("At random, for 40 days", replace(AT_RANDOM, days=40), "random"),
)


def alerts_in(ratings: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    """`alerts.csv`, as a user would get it."""
    marks = ratings if scenario.centres else ratings.drop(columns="centre")
    alerts = raterboard.analyse(marks, scenario.exam(), "additive").alerts
    return alerts.assign(date=pd.to_datetime(alerts["date"]))


def stopped_by_rule(ratings: pd.DataFrame, k: int) -> pd.DataFrame:
    """The days at whose end k of a rater's last 10 seeds were more than a point out."""
    standard = ratings[ratings["role"] == "definitive"].set_index("examinee")["score"]
    seeds = ratings[ratings["role"] == "seed"].sort_values(["rater", "date"], kind="stable")
    is_out = (seeds["score"] - seeds["examinee"].map(standard)).abs() > 1
    recent = is_out.groupby(seeds["rater"]).rolling(10, min_periods=1).sum().droplevel(0)
    evenings = seeds.assign(recent=recent).drop_duplicates(["rater", "date"], keep="last")
    return evenings[evenings["recent"] >= k]


def outcomes(alerts: pd.DataFrame, plan: Window) -> pd.DataFrame:
    """For each rater: their fault, whether they had any alert, and their days of bad marking."""
    day = (alerts["date"] - FIRST_DAY).dt.days + 1
    raters = [rater_name(number) for number in range(plan.raters)]
    first = day[day >= SINCE].groupby(alerts["rater"]).min().reindex(raters)
    faults = dict.fromkeys(SHIFTED, "shift") | dict.fromkeys(DOUBLED, "doubled")
    table = {
        "fault": [faults.get(number, "sound") for number in range(plan.raters)],
        "alerted": first.index.isin(alerts["rater"]),
        "days": (first - SINCE + 1).fillna(NEVER).clip(upper=NEVER),
        "caught": first < SINCE + NEVER,
    }
    return pd.DataFrame(table)


def print_row(title: str, sittings: list[pd.DataFrame], most_days: float | None) -> bool:
    """Whether the bounds are met. With no `most_days` there are none."""
    by_fault = dict(list(pd.concat(sittings).groupby("fault")))
    shift, doubled = by_fault["shift"], by_fault["doubled"]
    false, days = 100 * by_fault["sound"]["alerted"].mean(), shift["days"].mean()
    met = most_days is None or bool(false <= MOST_FALSE and days <= most_days)
    cells = [
        title,
        f"{false:.1f}",
        f"{100 * (shift['days'] <= 2).mean():.0f}",
        f"{days:.2f}",
        f"{100 * doubled['caught'].mean():.0f}",
        f"{doubled['days'].mean():.2f}",
        "" if most_days is None else "met" if met else "MISSED",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return met


def accuracy(sittings: int) -> int:
    titles = (
        f"In {sittings} simulated sittings",
        "Sound raters alerted (%)",
        "Shift: caught by its second day (%)",
        "Shift: days of bad marking",
        "Doubled error: caught (%)",
        "Doubled error: days",
        "Bounds",
    )
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    seeds, missed = range(FIRST_SEED, FIRST_SEED + sittings), False
    for k in (3, 4, 5):
        stops = (stopped_by_rule(simulate_window(BY_SCHOOL, seed), k) for seed in seeds)
        title = f"Rule: {k} of the last 10 seeds more than a point out"
        print_row(title, [outcomes(each, BY_SCHOOL) for each in stops], None)
    for scenario in SCENARIOS:
        found = (alerts_in(simulate_window(scenario.plan, seed), scenario) for seed in seeds)
        results = [outcomes(alerts, scenario.plan) for alerts in found]
        missed |= not print_row(scenario.title, results, scenario.most_days)
    return int(missed)


def speed() -> int:
    """The CPU time that the alerts add, for about 500,000 examinees and 1,500 raters."""
    national = Window(raters=1500, days=20, scripts=17, seeds=3, checks=1, objective=True)
    plans = {
        "20 days; 3 seeds and a check a day each": national,
        "40 days; 6 seeds a day each": replace(national, days=40, scripts=9, seeds=6, checks=0),
        "20 days; every script marked twice": replace(national, seeds=0, checks=17),
    }
    tables = {title: simulate_window(plan, FIRST_SEED) for title, plan in plans.items()}
    tables["No dates"] = simulate_window(national, FIRST_SEED).drop(columns="date")
    exam, slowest = parse_exam(SCENARIOS[0].exam()), 0.0
    print("| Simulated window | Ratings | CPU seconds |\n|---|---|---|")
    for title, ratings in tables.items():
        marks = Intake([open_input(ratings)]).marks(exam)
        sitting = assemble(marks, settle(exam, marks).exam)
        start = time.process_time()
        watch(sitting)
        seconds = time.process_time() - start
        slowest = max(slowest, seconds)
        print(f"| {title} | {len(ratings):,} | {seconds:.2f} |", flush=True)
    return int(slowest > MOST_SECONDS)


if __name__ == "__main__":
    wanted = sys.argv[1] if len(sys.argv) > 1 else "100"
    sys.exit(speed() if wanted == "speed" else accuracy(int(wanted)))
