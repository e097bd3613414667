"""The one path from marks to results: `fit` is slow and done once; `decide` is quick."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from threadpoolctl import threadpool_limits

from raterboard.evidence import Evidence
from raterboard.exam import Exam
from raterboard.findings import Finding, InputError, Problem, refuse
from raterboard.grading.results import OPERATIONAL, Comparison, Grader, Results
from raterboard.intake.assemble import assemble
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened
from raterboard.intake.settings import Settled, for_fitting, settle
from raterboard.intake.steps import Intake
from raterboard.review import cautions
from raterboard.review.awarded import about_awarded
from raterboard.review.errors import ScoreErrors, score_errors
from raterboard.review.held_out import HeldOut, hold_out
from raterboard.review.risk import TrueComposites, true_composites
from raterboard.review.verdict import Case, Verdict, judge
from raterboard.schemes import SCHEMES
from raterboard.schemes.running import Outcome, run_scheme
from raterboard.sitting import Sitting
from raterboard.wording import listed, quoted, suggestion

# Told the share of the work that is done, and what is being done now.
Progress = Callable[[float, str], None]


def silently(share: float, doing: str) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True, eq=False)
class Fit:
    sitting: Sitting
    evidence: Evidence
    outcomes: Mapping[str, Outcome]  # of the schemes that adjusted at least one item
    unavailable: Mapping[str, str]
    errors: ScoreErrors
    held_out: HeldOut | None
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Analysis:
    fit: Fit
    grader: Grader
    results: Mapping[str, Results]  # the operational ones, then each scheme's
    comparisons: Mapping[str, Comparison]  # with the operational grades; empty if there are none
    case: Case
    verdict: Verdict
    findings: tuple[Finding, ...]

    @property
    def exam(self) -> Exam:
        return self.grader.exam

    @property
    def sitting(self) -> Sitting:
        return self.fit.sitting

    @cached_property
    def true_composites(self) -> TrueComposites | None:
        return true_composites(self.fit.evidence, self.grader, self.fit.errors)


def fit(sitting: Sitting, schemes: Sequence[str], progress: Progress = silently) -> Fit:
    # On small matrices, waking the linear algebra's threads costs more than they save.
    few_raters = max(len(item.raters) for item in sitting.items) < 500
    with threadpool_limits(1 if few_raters else None, "blas"):
        return _fit(sitting, schemes, progress)


def _fit(sitting: Sitting, schemes: Sequence[str], progress: Progress) -> Fit:
    evidence, steps = Evidence(sitting), len(schemes) + 3
    outcomes = {}
    for done, name in enumerate(schemes, start=1):
        progress(done / steps, f"Fitting {name}")
        outcomes[name] = run_scheme(SCHEMES[name], evidence)
    available = {name: outcome for name, outcome in outcomes.items() if outcome.adjustments}
    progress((steps - 2) / steps, "Testing how scripts were dealt")
    findings = (
        *cautions.about_dealing(evidence),
        *sitting.findings,
        *cautions.about_design(evidence),
        *cautions.about_positions(evidence),
        *cautions.about_variances(evidence),
        *cautions.about_schemes(outcomes, evidence),
    )
    _ = evidence.bundles  # fitted now, so that deciding is quick
    progress((steps - 1) / steps, "Predicting held-out second marks")
    return Fit(
        sitting=sitting,
        evidence=evidence,
        outcomes=available,
        unavailable={name: o.why_skipped for name, o in outcomes.items() if not o.adjustments},
        errors=score_errors(evidence, available),
        held_out=hold_out(evidence, available),
        findings=findings,
    )


def decide(fitted: Fit, settled: Settled) -> Analysis:
    grader = Grader(fitted.sitting, settled.exam)
    results = {OPERATIONAL: grader.operational}
    comparisons = {}
    for name, outcome in fitted.outcomes.items():
        results[name] = grader.results({i: a.adjusted for i, a in outcome.adjustments.items()})
        if settled.exam.grades:
            comparisons[name] = Comparison.of(grader.operational, results[name])
    case = Case(fitted.evidence, grader, fitted.errors, fitted.held_out, comparisons)
    findings = sorted(
        (
            *about_awarded(grader),
            *fitted.findings,
            *settled.findings,
            *cautions.about_examinees(grader),
        ),
        key=lambda finding: not finding.is_grave,
    )
    return Analysis(fitted, grader, results, comparisons, case, judge(case), tuple(findings))


class Analyser:
    """Analyses one set of files, fitting again only when something that the fit needs changes."""

    def __init__(self, files: Sequence[Opened], schemes: Sequence[str] | None = None) -> None:
        self.intake = Intake(files)
        self._schemes = chosen_schemes(schemes)
        self._fitted: tuple[tuple[Marks, Exam], Fit] | None = None

    def run(self, exam: Exam, progress: Progress = silently) -> Analysis:
        marks = self.intake.marks(exam)
        settled = settle(exam, marks)
        needed = marks, for_fitting(settled.exam)
        if self._fitted is None or self._fitted[0] != needed:
            progress(0.0, "Checking the marks")
            try:
                sitting = assemble(*needed)
            except InputError as error:
                raise InputError(*error.problems, *settled.problems) from None
            refuse(settled.problems)
            self._fitted = needed, fit(sitting, self._schemes, progress)
        refuse(settled.problems)
        return decide(self._fitted[1], settled)


def chosen_schemes(names: Sequence[str] | None) -> list[str]:
    """The named schemes in their usual order; all of them if none is named."""
    refuse(
        Problem(
            "Schemes",
            f"There is no scheme named {quoted(name)}.",
            f"{suggestion(name, SCHEMES)}The schemes are {listed(SCHEMES, len(SCHEMES))}.",
        )
        for name in names or ()
        if name not in SCHEMES
    )
    return [name for name in SCHEMES if not names or name in names]
