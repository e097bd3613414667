"""A fit of the approved marks, made to cover a few late ones with no model fitted again."""

from dataclasses import replace

from raterboard.analysis import Fit
from raterboard.assumptions.screening import Screening
from raterboard.grading.approval.late import LateMarks
from raterboard.schemes.running import with_late_ratings
from raterboard.verdict.errors import score_errors
from raterboard.watching.watch import watch


def extended(approved: Fit, screening: Screening, late: LateMarks) -> Fit:
    """The raters' estimates stay as they are. The late marks are still screened and watched."""
    watched = watch(screening.given)
    sitting = screening.sitting
    fits = {
        name: replace(fit, expected_for=late.who[fit.expected_for])
        for name, fit in approved.yardstick.fits.items()
    }
    yardstick = replace(approved.yardstick, sitting=sitting, fits=fits)
    outcomes = {}
    for scheme, outcome in approved.outcomes.items():
        adjustments = {
            name: with_late_ratings(
                made, approved.sitting.item(name), sitting.item(name), late.is_late[name]
            )
            for name, made in outcome.adjustments.items()
        }
        outcomes[scheme] = replace(outcome, adjustments=adjustments)
    return Fit(
        screening,
        approved.evidence,
        yardstick,
        outcomes,
        approved.unavailable,
        approved.unasked,
        score_errors(yardstick, outcomes),
        approved.held_out,
        watched,
        approved.cautions,
        late=late,
        approved=approved,
        agreement=approved.agreement,
    )
