"""The tables of results: each is a CSV file, and a data frame on the Python report."""

from collections.abc import Callable

from raterboard.analysis import Analysis
from raterboard.core.blocks import Blocks
from raterboard.report import (
    agreement,
    alerts,
    assumptions,
    examinees,
    final,
    groups,
    raters,
    seeds,
    stops,
    teams,
)
from raterboard.report.flag_file import flag_file

TABLES: dict[str, Callable[[Analysis], Blocks]] = {
    "flags": lambda analysis: [flag_file(analysis)],  # the slowest, so begun first
    "raters": lambda analysis: [raters.estimates(analysis.fit)],
    "scores": examinees.scores,
    "grades": examinees.grades,
    "teams": lambda analysis: teams.all_teams(analysis.fit),
    "true_scores": examinees.true_scores,
    "seeds": lambda analysis: [seeds.all_against_standard(analysis.fit)],
    "final_grades": final.final_blocks,
    "suspects": lambda analysis: [assumptions.suspects(analysis.fit)],
    "agreement": agreement.agreement_blocks,
    "alerts": lambda analysis: [alerts.alert_table(analysis.fit)],
    "groups": lambda analysis: [groups.group_table(analysis)],
    "waiting": lambda analysis: [stops.waiting_table(analysis)],
}
