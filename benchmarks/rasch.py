"""Time, memory and accuracy of the Rasch model on simulated marks: python -m benchmarks.rasch"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from raterboard.core.exam import Exam
from raterboard.intake.assemble import assemble
from raterboard.intake.opening import open_input
from raterboard.intake.settling import for_fitting, settle
from raterboard.intake.steps import Intake
from raterboard.models.evidence import Evidence
from raterboard.models.joint.covariates import Covariates
from raterboard.models.rasch.results import fit_rasch
from raterboard.schemes.rasch import SCHEME
from raterboard.schemes.running import run_scheme
from raterboard.simulate.rasch import rasch_ratings
from raterboard.verdict.held_out import hold_out

# Examinees, items, raters and the top mark. Every essay is marked twice.
CASES = (
    (2_000, 1, 20, 9),
    (400, 5, 20, 4),
    (2_000, 1, 40, 100),
    (50_000, 1, 200, 9),
    (50_000, 1, 200, 100),
    (50_000, 1, 1_500, 9),
)


def measure(examinees: int, items: int, raters: int, top: int) -> str:
    rng, ability_sd = np.random.default_rng(1), 1.5 if top < 20 else 0.4
    severity = rng.normal(0, ability_sd / 3, raters)
    thresholds = np.tile(np.linspace(-1, 1, top) * (3 if top < 20 else 2), (items, 1))
    ratings = rasch_ratings(rng, examinees, severity, thresholds, ability_sd=ability_sd)
    marks = Intake([open_input(ratings)]).marks(Exam())
    sitting = assemble(marks, for_fitting(settle(Exam(), marks).exam))

    start = time.perf_counter()
    evidence = Evidence(sitting, Covariates(sitting), {}, {}, fit_rasch(sitting))
    outcome = run_scheme(SCHEME, evidence)
    fitted = time.perf_counter()
    hold_out(evidence, {SCHEME.name: outcome})
    end = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found = evidence.rasch.raters
    error = found["severity_logit"] - (severity - severity.mean())
    return (
        f"| {examinees:,} | {items} | {raters:,} | 0–{top} | {fitted - start:.1f} s "
        f"| {end - fitted:.1f} s | {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB "
        f"| {(error.abs() < 1.96 * found['severity_se']).mean():.0%} |"
    )


def main() -> None:
    print(
        "| Examinees | Items | Raters | Scale | Fit | Held-out refits | Peak memory "
        f"| 95% intervals that cover |\n{'|---' * 8}|"
    )
    for case in CASES:
        with ProcessPoolExecutor(1) as process:  # a new one, so that each peak is its own
            print(process.submit(measure, *case).result(), flush=True)


if __name__ == "__main__":
    main()
