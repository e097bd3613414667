"""The one path from a checked sitting to the grades awarded: fit, compare, decide.

`analyser.py` walks it, and repeats only the steps whose inputs have changed.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from raterboard.assumptions import checks
from raterboard.assumptions.screening import Screening, screen
from raterboard.core.caches import Latest, once
from raterboard.core.decisions import Approval, Checksum, Decisions
from raterboard.core.exam import Exam
from raterboard.core.findings import Finding
from raterboard.core.sitting import Sitting
from raterboard.core.work import HUGE, Progress, beside, silently
from raterboard.grading.approval.late import LateMarks
from raterboard.grading.approval.making import without_stale_signature
from raterboard.grading.approval.released import Released, as_released
from raterboard.grading.awarded import about_awarded
from raterboard.grading.final import Final
from raterboard.grading.policy import final_grades
from raterboard.grading.results import OPERATIONAL, Comparison, Grader, Results
from raterboard.intake.groups import Columns, chosen_columns
from raterboard.intake.marks import Marks
from raterboard.intake.settling import Settled
from raterboard.models.evidence import Evidence, gather
from raterboard.models.yardstick import Yardstick, make_yardstick
from raterboard.raters.agreement_tables import Agreement
from raterboard.raters.evenness.testing import NOT_ASKED, Evenness, examine
from raterboard.raters.evenness.words import about_evenness
from raterboard.raters.profiles import Profiles, carried_over, on_shared_essays, profile_raters
from raterboard.schemes import SCHEMES
from raterboard.schemes.running import Outcome, run_scheme
from raterboard.verdict import cautions
from raterboard.verdict.case import Case
from raterboard.verdict.errors import ScoreErrors, score_errors
from raterboard.verdict.held_out import HeldOut, hold_out
from raterboard.verdict.judging import Verdict, judge, with_note_on_approval
from raterboard.verdict.risk import TrueComposites, true_composites
from raterboard.watching.watch import Watch, watch
from raterboard.watching.words import about_alerts, about_flat_adjustment

_UNASKED = "On a sitting of this size it runs only when asked for, by name or by its button."


@dataclass(frozen=True, eq=False)
class Fit:
    """All that the marks say about the raters. No weight, cut or policy bears on it."""

    screening: Screening
    evidence: Evidence
    yardstick: Yardstick
    outcomes: Mapping[str, Outcome]  # of the schemes that adjusted at least one item
    unavailable: Mapping[str, str]  # why, for each of the others
    unasked: Sequence[str]  # those of the others that would run if asked for
    errors: ScoreErrors
    held_out: HeldOut | None  # None with too few second marks
    watch: Watch
    cautions: tuple[Finding, ...]
    # If a few late marks were left out of the models: those marks, and the fit of the rest.
    # The `evidence` and each joint model's `ratings` are then that fit's, and numbered as it is.
    late: LateMarks | None = None
    approved: "Fit | None" = None
    # Each item's, for the step and tolerance that it was last asked for.
    agreement: Mapping[str, Latest[Agreement]] = field(default_factory=lambda: defaultdict(Latest))
    _profiles: Latest[Mapping[str, Profiles]] = field(default_factory=Latest)
    _evenness: Latest[Evenness] = field(default_factory=Latest)

    @property
    def sitting(self) -> Sitting:
        return self.screening.sitting

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*about_alerts(self.watch), *self.cautions)

    @property
    def digest(self) -> str:
        """Of the marks that the models were fitted to."""
        return (self.approved or self).screening.given.digest

    def of_same_ratings(self, sitting: Sitting) -> "Fit":
        """For a sitting that differs only in what no fit reads, such as names or its files."""
        given, sitting = sitting, replace(sitting, items=self.sitting.items)
        return replace(
            self,
            screening=replace(self.screening, given=given, sitting=sitting),
            evidence=replace(self.evidence, sitting=sitting),
            yardstick=replace(self.yardstick, sitting=sitting),
            _evenness=Latest(),
        )

    def profiles(self, shared: Sequence[Profiles] = ()) -> Mapping[str, Profiles]:
        """Measures the habits of each item's raters, once, and flags those that matter.

        `shared` is from `on_shared_essays`, if that has been done already.
        """
        return self._profiles.get(None, lambda: self._profiled(shared))

    def _profiled(self, shared: Sequence[Profiles]) -> Mapping[str, Profiles]:
        if self.approved and self.late:
            return carried_over(self.approved.profiles(), self.late.who, self.watch)
        return profile_raters(shared or on_shared_essays(self.sitting), self.yardstick, self.watch)

    def evenness(self, columns: Columns) -> Evenness:
        """Tests how the raters treat the groups in these columns. It takes no new fit."""
        if not columns:
            return NOT_ASKED
        return self._evenness.get(
            list(columns), lambda: examine(self.sitting, columns, self.profiles())
        )


def fit(
    sitting: Sitting,
    schemes: Sequence[str],
    unasked: Sequence[str] = (),
    progress: Progress = silently,
    with_profiles: bool = False,
) -> Fit:
    """The slow step: screens the marks, runs the schemes, and measures each against joint.

    The raters' profiles are worked out meanwhile, or else when they are first read.
    """
    progress(0.02, "Watching the marking day by day")
    watched = watch(sitting)
    progress(0.05, "Checking what the model assumes")
    screening = screen(sitting)
    if not with_profiles:
        return _fit_screened(screening, watched, schemes, unasked, progress)
    with beside(lambda: on_shared_essays(screening.sitting)) as profiling:
        fitted = _fit_screened(screening, watched, schemes, unasked, progress)
        progress(0.95, "Profiling the raters")
        fitted.profiles(profiling())
    return fitted


def _fit_screened(
    screening: Screening,
    watched: Watch,
    schemes: Sequence[str],
    unasked: Sequence[str],
    progress: Progress,
) -> Fit:
    sitting = screening.sitting
    progress(0.1, "Fitting the raters")
    evidence = gather(sitting, with_rasch="rasch" in schemes)
    outcomes = {}
    for done, name in enumerate(schemes):
        progress(0.4 + 0.3 * done / len(schemes), f"Fitting {name}")
        outcomes[name] = run_scheme(SCHEMES[name], evidence)
    available = {name: outcome for name, outcome in outcomes.items() if outcome.adjustments}
    unavailable = {name: o.why_skipped for name, o in outcomes.items() if not o.adjustments}
    unavailable |= dict.fromkeys(unasked, _UNASKED)

    is_huge = sitting.rating_count > HUGE
    with beside(lambda: hold_out(evidence, available), wait=is_huge) as holding_out:
        progress(0.7, "Testing how scripts were dealt")
        yardstick = make_yardstick(evidence, screening.understated, screening.rough_error)
        errors = score_errors(yardstick, available)
        findings = cautions.about_fit(evidence, yardstick, outcomes)
        progress(0.85, "Predicting held-out second marks")
        held_out = holding_out()
    return Fit(
        screening,
        evidence,
        yardstick,
        available,
        unavailable,
        unasked,
        errors,
        held_out,
        watched,
        findings,
    )


@dataclass(frozen=True, eq=False)
class Compared:
    """Every scheme's grades, and the verdict on them."""

    fit: Fit
    grader: Grader
    results: Mapping[str, Results]  # the operational ones, then each scheme's
    comparisons: Mapping[str, Comparison]  # with the operational grades; empty if there are none
    case: Case
    verdict: Verdict
    findings: tuple[Finding, ...]
    released: Released | None  # the sums as approved

    @property
    def true_composites(self) -> TrueComposites | None:
        """None where inconsistency is not measured, or the examinees are too few."""
        truth = self.case.truth
        return truth if truth and truth.is_measured else None


def since_approval(fitted: Fit, approval: Approval | None) -> list[Finding]:
    """Which marks the raters' figures rest on, if the marks have changed since the approval."""
    if fitted.late:
        return list(cautions.about_late_marks(fitted.late))
    has_changed = approval and approval.digest and approval.digest != fitted.digest
    return [cautions.ESTIMATED_AFRESH] if has_changed else []


def compare(fitted: Fit, settled: Settled, approval: Approval | None = None) -> Compared:
    """The quick step: applies the weights and cuts under every scheme, and gives the verdict."""
    released = as_released(fitted.sitting, settled.exam, approval) if approval else None
    grader = released.grader if released else Grader(fitted.sitting, settled.exam)
    truth = true_composites(fitted.yardstick, grader, fitted.errors)
    results = {OPERATIONAL: grader.operational}
    comparisons = {}
    for name, outcome in fitted.outcomes.items():
        results[name] = grader.results({i: a.adjusted for i, a in outcome.adjustments.items()})
        if settled.exam.grades:
            comparisons[name] = Comparison.of(grader.operational, results[name].grade)
    case = Case(
        fitted.yardstick,
        fitted.screening.checks,
        grader,
        fitted.errors,
        fitted.held_out,
        results,
        comparisons,
        truth,
    )
    findings = (
        *about_awarded(grader),
        *checks.findings(case.checks, name_items=len(fitted.sitting.items) > 1),
        *fitted.sitting.findings,
        *fitted.findings,
        *since_approval(fitted, approval),
        *settled.findings,
        *cautions.about_examinees(grader),
    )
    return Compared(fitted, grader, results, comparisons, case, judge(case), findings, released)


@dataclass(frozen=True, eq=False)
class Analysis(Compared):
    """That, with what the board has decided. Every page and export is made from one."""

    marks: Marks
    inputs: tuple[Checksum, ...]
    stated: Exam  # as the user gave it
    exam: Exam  # with the defaults filled in
    decisions: Decisions
    final: Final
    evenness: Evenness

    @property
    def sitting(self) -> Sitting:
        return self.fit.sitting

    @once
    def profiles(self) -> Mapping[str, Profiles]:
        """The fit's, with how each rater treats the groups that the exam names."""
        return {item: self.evenness.beside(found) for item, found in self.fit.profiles().items()}

    def findings_that_are(self, *, grave: bool) -> list[str]:
        """The sentences that put the results in doubt, or those that only inform."""
        return [finding.text for finding in self.findings if finding.is_grave == grave]


def decide(
    compared: Compared,
    marks: Marks,
    inputs: tuple[Checksum, ...],
    stated: Exam,
    decisions: Decisions,
) -> Analysis:
    """The last step: the board's policy, overrides and approval give the grades to be awarded."""
    final = final_grades(
        compared.grader, compared.fit.outcomes, stated.policy, decisions, compared.released
    )
    about = [*cautions.about_decisions(final, compared.verdict, decisions)]
    if {compared.verdict.recommended, stated.policy.scheme} != {OPERATIONAL}:
        about += about_flat_adjustment(compared.fit.watch)
    evenness = compared.fit.evenness(chosen_columns(stated, marks))
    about += about_evenness(evenness)
    standing = without_stale_signature(final, decisions)
    if decisions.second_signature and not standing.second_signature:
        about.append(cautions.void_review(decisions.second_signature))
    # A review and a later export of the same marks can give the same finding.
    distinct = dict.fromkeys((*compared.findings, *about))
    findings = sorted(distinct, key=lambda finding: not finding.is_grave)
    verdict = with_note_on_approval(compared.verdict, decisions.approval, bool(compared.fit.late))
    return Analysis(
        **vars(replace(compared, findings=tuple(findings), verdict=verdict)),
        marks=marks,
        inputs=inputs,
        stated=stated,
        exam=replace(compared.grader.exam, policy=stated.policy, groups=stated.groups),
        decisions=standing,
        final=final,
        evenness=evenness,
    )
