"""Findings that say how far the results can be trusted."""

from collections.abc import Iterator, Mapping

import numpy as np

from raterboard.core.decisions import Decisions, SecondSignature
from raterboard.core.findings import Finding
from raterboard.core.wording import counted, listed, named, quoted
from raterboard.grading.approval.late import LateMarks
from raterboard.grading.final import Final
from raterboard.grading.results import Grader
from raterboard.models.evidence import Evidence
from raterboard.models.joint.covariates import OBJECTIVE, OTHER_ITEMS
from raterboard.models.joint.dealing import CENTRES, OVERLAP
from raterboard.models.yardstick import Yardstick
from raterboard.raters.untested import about_untested
from raterboard.schemes.running import Outcome
from raterboard.verdict.judging import Verdict

SMALL_STUDY = 30  # essays
SOURCES = {
    OBJECTIVE: "the objective score",
    OTHER_ITEMS: "the other items",
    OVERLAP: "the second marks",
    CENTRES: "the centres",
}

ESTIMATED_AFRESH = Finding(
    "estimated-afresh",
    "The raters' leniencies, habits and links are worked out afresh from all the marks now here, "
    "and may differ from those that were approved. The adjustments awarded stay as approved.",
)


def about_fit(
    evidence: Evidence, yardstick: Yardstick, outcomes: Mapping[str, Outcome]
) -> tuple[Finding, ...]:
    """All that can be said before the weights and cuts are applied."""
    return (
        *about_dealing(yardstick),
        *about_design(evidence),
        *about_positions(yardstick),
        *about_variances(evidence),
        *about_schemes(outcomes, evidence),
        *about_untested(evidence.sitting),
    )


def about_late_marks(late: LateMarks) -> Iterator[Finding]:
    if late.count:
        yield Finding(
            "late-marks",
            "The raters' leniencies, habits and links are those of the approved marks, and leave "
            f"out the {counted(late.count, 'rating')} that came later.",
        )


def about_dealing(yardstick: Yardstick) -> Iterator[Finding]:
    if against := yardstick.dealing.against:
        sources = listed(dict.fromkeys(SOURCES[test.source] for test in against))
        seen = f"raters had different kinds of examinee, going by {sources}."
        if yardstick.declaration_refuted:
            yield Finding(
                "allocation-not-random",
                f"The settings say that scripts were dealt at random, but {seen} Nothing that "
                'rests on that is recommended. Change it to "not known" (allocation = "unknown").',
            )
        else:
            yield Finding("batches-differ", f"Scripts were not dealt at random: {seen}")


def about_design(evidence: Evidence) -> Iterator[Finding]:
    split: list[str] = []
    alone: dict[str, None] = {}
    for name, overlap in evidence.overlap.items():
        teams, item = overlap.teams, overlap.item
        if teams.split and not len(item.seeds.score):
            split.append(name)
        if len(teams) and not len(item.seeds.score):
            alone |= dict.fromkeys(np.array(item.raters)[~teams.linked & item.judged].tolist())
    if split:
        yield Finding(
            "design-split",
            f"For {named('item', split)} the raters fall into separate linked groups that share "
            "no essay. Shared essays compare raters within a group only: have some essays marked "
            "across the groups to join them.",
        )
    if alone:
        yield Finding(
            "raters-unlinked",
            f"No colleague marked any of the same essays as {named('rater', alone)}. "
            "The schemes that use shared essays leave those marks as they are.",
        )


def about_variances(evidence: Evidence) -> Iterator[Finding]:
    components = evidence.components
    if borrowed := [name for name, c in components.items() if c.origin == "other items"]:
        yield Finding(
            "variance-borrowed",
            f"Too few essays were marked twice for {named('item', borrowed)}, so the "
            "inconsistency variance is the mean of the other items' on the same scale.",
        )
    if small := [n for n, c in components.items() if c.study and c.study_essays < SMALL_STUDY]:
        yield Finding(
            "study-small",
            f"Fewer than {SMALL_STUDY} essays were marked more than once for "
            f"{named('item', small)}, so the variances and all that rests on them are rough.",
        )
    if unused := [
        item.name
        for item in evidence.sitting.items
        if item.inconsistency_variance is not None and components[item.name].study
    ]:
        yield Finding(
            "variance-unused",
            f"The stated inconsistency variance was not used for {named('item', unused)}, as this "
            "sitting's own second marks measure it.",
        )


def about_positions(yardstick: Yardstick) -> Iterator[Finding]:
    effects = [
        f"on item {quoted(name)}, {_post(effect.position)} marks {abs(effect.points):.2f} "
        f"points {'above' if effect.points > 0 else 'below'} {_post(effect.reference)}"
        for name, fit in yardstick.fits.items()
        for effect in fit.positions
        if effect.is_clear
    ]
    if effects:
        yield Finding(
            "position-effect",
            f"Position matters, whoever holds it: {listed(effects, 3)}. The joint scheme counts "
            "that as nobody's leniency, and leaves it in the scores.",
        )


def _post(position: str) -> str:
    return f"marker {position}" if position.isdigit() else f"position {quoted(position)}"


def about_schemes(outcomes: Mapping[str, Outcome], evidence: Evidence) -> Iterator[Finding]:
    schemes_by_reason: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        if outcome.adjustments and outcome.skipped:
            schemes_by_reason.setdefault(outcome.why_skipped, []).append(name)
    for reason, schemes in schemes_by_reason.items():
        text = f"Some items are left unadjusted under {listed(schemes, 9)}. {reason}"
        yield Finding("item-unadjusted", text)
    alike = [name for name, fit in evidence.joint.items() if not fit.raters_differ]
    if alike and "joint" in outcomes:
        text = f"The raters of {named('item', alike)} are not shown to differ, so joint would"
        yield Finding("raters-alike", f"{text} leave those marks as they are.")


def about_examinees(grader: Grader) -> Iterator[Finding]:
    examinees, complete = grader.sitting.examinees, grader.operational.composites.complete
    short = ~complete
    # These have findings of their own.
    short[grader.sitting.withheld] = short[grader.sitting.waiting] = False
    if short.any():
        yield Finding(
            "no-composite",
            f"A part is missing for {counted(int(short.sum()), 'examinee')}, so there is no "
            f"composite or grade for {named('examinee', examinees[short])}.",
        )
    if short.mean() > 0.5:
        yield Finding(
            "few-composites",
            "Most examinees lack a part, and so have no composite or grade. If some items are "
            'optional, say so under "Optional items" in the settings ([[choices]]).',
        )
    zeroed = np.any(grader.lacking, axis=0) & complete
    if zeroed.any():
        nothing = "its worst mark" if grader.exam.low_is_good else "0"
        yield Finding(
            "missing-as-zero",
            f"As the settings say, a missing part counts as {nothing} for "
            f"{named('examinee', examinees[zeroed])}.",
        )


def about_decisions(final: Final, verdict: Verdict, decisions: Decisions) -> Iterator[Finding]:
    policy, why = final.policy, verdict.unsuitable.get(final.policy.scheme)
    if why and not decisions.approval:
        text = (
            f"The policy adjusts with {policy.scheme}, which is unsuitable for these marks. {why}"
        )
        yield Finding("policy-unsuitable", text)
    if decisions.approval and not decisions.approval.is_intact:
        text = (
            "The approved grades in this review no longer match the fingerprint of their approval, "
            "so the file has been altered since. Do not rely on them: use another copy."
        )
        yield Finding("approval-altered", text)
    if idle := final.idle_overrides(decisions):
        text = f"The override for {named('examinee', idle)} names an id or a grade that is gone."
        yield Finding("override-idle", f"{text} It is not applied.")


def void_review(signature: SecondSignature) -> Finding:
    text = (
        f"The review by {signature.name} is void, as these are not the grades that were reviewed."
    )
    return Finding("review-void", text)
