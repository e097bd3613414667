"""The one path from marks to results: fit (slow), compare (quick), then apply the decisions."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from raterboard.core.caches import Latest
from raterboard.core.decisions import NO_DECISIONS, Checksum, Decisions
from raterboard.core.exam import Exam, Policy
from raterboard.core.findings import Finding, InputError, Problem, refuse
from raterboard.core.sitting import Sitting
from raterboard.core.wording import listed, quoted, suggestion
from raterboard.grading.awarded import about_awarded
from raterboard.grading.frozen import without_changes_to_released
from raterboard.grading.policy import Final, final_grades
from raterboard.grading.results import OPERATIONAL, Comparison, Grader, Results
from raterboard.intake.assemble import assemble
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened
from raterboard.intake.settling import Settled, for_fitting, settle
from raterboard.intake.steps import Intake
from raterboard.models.evidence import Evidence
from raterboard.models.numerics.dense import threads_for
from raterboard.raters.profiles import profiles
from raterboard.schemes import SCHEMES
from raterboard.schemes.running import Outcome, run_scheme
from raterboard.verdict import cautions
from raterboard.verdict.errors import ScoreErrors, score_errors
from raterboard.verdict.held_out import HeldOut, hold_out
from raterboard.verdict.judging import Case, Verdict, judge, since_approval
from raterboard.verdict.risk import TrueComposites, true_composites

UNASKED = "On a sitting of this size it runs only when asked for, by name or by its button."
HUGE = 4_000_000  # ratings; beyond, memory is scarcer than time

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
class Compared:
    """Every scheme's grades, and the verdict on them."""

    fit: Fit
    grader: Grader
    results: Mapping[str, Results]  # the operational ones, then each scheme's
    comparisons: Mapping[str, Comparison]  # with the operational grades; empty if there are none
    case: Case
    verdict: Verdict
    true_composites: TrueComposites | None
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Analysis(Compared):
    """That, with what the board has decided."""

    marks: Marks
    inputs: tuple[Checksum, ...]
    stated: Exam  # as the user gave it
    exam: Exam  # with the defaults filled in
    decisions: Decisions
    final: Final

    @property
    def sitting(self) -> Sitting:
        return self.fit.sitting


def fit(sitting: Sitting, schemes: Sequence[str], progress: Progress = silently) -> Fit:
    with threads_for(sitting.most_raters):
        return _fit(sitting, schemes, progress)


def _fit(sitting: Sitting, schemes: Sequence[str], progress: Progress) -> Fit:
    evidence, steps = Evidence(sitting), len(schemes) + 3
    outcomes = {}
    for done, name in enumerate(schemes, start=1):
        progress(done / steps, f"Fitting {name}")
        outcomes[name] = run_scheme(SCHEMES[name], evidence)
    available = {name: outcome for name, outcome in outcomes.items() if outcome.adjustments}
    with ThreadPoolExecutor(1) as beside:
        holding_out: Callable[[], HeldOut | None] = partial(hold_out, evidence, available)
        if sitting.rating_count <= HUGE:
            holding_out = beside.submit(holding_out).result
        progress((steps - 2) / steps, "Testing how scripts were dealt")
        findings = (
            *cautions.about_dealing(evidence),
            *sitting.findings,
            *cautions.about_design(evidence),
            *cautions.about_positions(evidence),
            *cautions.about_variances(evidence),
            *cautions.about_schemes(outcomes, evidence),
        )
        _ = evidence.bundles  # fitted now, so that comparing is quick
        errors = score_errors(evidence, available)
        progress((steps - 1) / steps, "Predicting held-out second marks")
        held_out = holding_out()
    unavailable = {name: o.why_skipped for name, o in outcomes.items() if not o.adjustments}
    return Fit(sitting, evidence, available, unavailable, errors, held_out, findings)


def compare(fitted: Fit, settled: Settled) -> Compared:
    grader = Grader(fitted.sitting, settled.exam)
    # First, so that its working arrays are gone before every scheme's results are held.
    truth = true_composites(fitted.evidence, grader, fitted.errors)
    results = {OPERATIONAL: grader.operational}
    comparisons = {}
    for name, outcome in fitted.outcomes.items():
        results[name] = grader.results({i: a.adjusted for i, a in outcome.adjustments.items()})
        if settled.exam.grades:
            comparisons[name] = Comparison.of(grader.operational, results[name].grade)
    case = Case(fitted.evidence, grader, fitted.errors, fitted.held_out, comparisons)
    findings = (
        *about_awarded(grader),
        *fitted.findings,
        *settled.findings,
        *cautions.about_examinees(grader),
    )
    return Compared(fitted, grader, results, comparisons, case, judge(case), truth, findings)


class Analyser:
    """Analyses one set of files. Each step runs again only if something that it needs changes."""

    def __init__(self, files: Sequence[Opened], with_profiles: bool = False) -> None:
        """The raters' profiles are worked out with the fit, or else when they are first read."""
        self.intake, self._with_profiles = Intake(files), with_profiles
        self._inputs = tuple(dict.fromkeys(each for file in files for each in file.checksums))
        self._marks: Latest[Marks] = Latest()
        self._settled: Latest[Settled] = Latest()
        self._fit: Latest[Fit] = Latest()
        self._compared: Latest[Compared] = Latest()

    def run(
        self,
        exam: Exam,
        decisions: Decisions = NO_DECISIONS,
        schemes: Sequence[str] = (),
        also: Sequence[str] = (),
        progress: Progress = silently,
    ) -> Analysis:
        """Runs the `schemes` named, or else the usual ones; and `also` those in any case."""
        marks, policy = self.intake.marks(exam), exam.policy
        if approval := decisions.approval:
            marks = self._marks.get(
                (marks, approval), partial(without_changes_to_released, marks, approval)
            )
        rules = replace(exam, policy=Policy())
        settled = self._settled.get((marks, rules), lambda: settle(rules, marks))
        needed = for_fitting(settled.exam)
        usual = [name for name, s in SCHEMES.items() if len(marks.ratings) <= s.unasked_up_to]
        names = [name for name in SCHEMES if name in {*(schemes or usual), *also, policy.scheme}]

        def fitted() -> Fit:
            progress(0.0, "Checking the marks")
            try:
                sitting = assemble(marks, needed)
            except InputError as error:
                raise InputError(*error.problems, *settled.problems) from None
            refuse(settled.problems)
            found = fit(sitting, names, progress)
            # Later, the profiles' working arrays would come on top of every scheme's results.
            if self._with_profiles or sitting.rating_count > HUGE:
                progress(0.95, "Profiling the raters")
                profiles(found.evidence)
            unasked = {name: UNASKED for name in SCHEMES if not schemes and name not in names}
            return replace(found, unavailable={**found.unavailable, **unasked})

        found = self._fit.get((marks, needed, names), fitted)
        refuse(settled.problems)
        compared = self._compared.get((found, settled.exam), lambda: compare(found, settled))
        final = final_grades(compared.grader, found.outcomes, policy, decisions)
        about = cautions.about_decisions(final, policy, compared.verdict, decisions, found.sitting)
        findings = sorted((*compared.findings, *about), key=lambda finding: not finding.is_grave)
        verdict = since_approval(compared.verdict, approval)
        return Analysis(
            **vars(replace(compared, findings=tuple(findings), verdict=verdict)),
            marks=marks,
            inputs=self._inputs,
            stated=exam,
            exam=replace(settled.exam, policy=policy),
            decisions=decisions,
            final=final,
        )


def check_schemes(names: Sequence[str]) -> None:
    refuse(
        Problem(
            "Schemes",
            f"There is no scheme named {quoted(name)}.",
            f"{suggestion(name, SCHEMES)}The schemes are {listed(SCHEMES, len(SCHEMES))}.",
        )
        for name in names
        if name not in SCHEMES
    )
