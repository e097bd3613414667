"""What the checks of the model's assumptions found, and the probable slips."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis, Fit
from raterboard.assumptions.ceiling import ROOM_AT_THE_TOP
from raterboard.assumptions.checks import failures, what_was_seen
from raterboard.assumptions.chosen import NOT_CHOSEN, ORDINARY_SECOND_RATERS
from raterboard.assumptions.constant import SAME_CARE, SAME_SPREAD, STEADY
from raterboard.assumptions.copied import BLIND, FRESH_SEEDS
from raterboard.assumptions.coverage import TYPICAL
from raterboard.assumptions.far_out import CHECKED_ENOUGH, ONE_KIND
from raterboard.assumptions.levels import ONE_LEVEL
from raterboard.assumptions.slips import NO_SLIPS
from raterboard.core.item import Item
from raterboard.core.sitting import Sitting
from raterboard.core.wording import counted, number

_ALL = (
    NO_SLIPS,
    NOT_CHOSEN,
    ORDINARY_SECOND_RATERS,
    BLIND,
    FRESH_SEEDS,
    TYPICAL,
    ROOM_AT_THE_TOP,
    SAME_SPREAD,
    STEADY,
    SAME_CARE,
    ONE_KIND,
    CHECKED_ENOUGH,
    ONE_LEVEL,
)
_LABELS = {"failed": "Failed", "passed": "Passed", "untested": "These marks allow no test"}
_SUSPECT_COLUMNS = {
    "examinee": "str",
    "item": "str",
    "rater": "str",
    "score": "float64",
    "text": "str",
}


def outcomes(analysis: Analysis) -> dict[str, str]:
    """By each check's code: "failed", "passed", or "untested" where the marks allow no test."""
    tested = {check.assumption for check in analysis.case.checks}
    failed = failures(analysis.case.checks)
    return {
        each.code: "failed" if each in failed else "passed" if each in tested else "untested"
        for each in _ALL
    }


def doubts(analysis: Analysis) -> list[str]:
    """The findings of the failed checks, other than the grave ones that head every report."""
    codes = {assumption.code for assumption in _ALL}
    return [each.text for each in analysis.findings if each.code in codes and not each.is_grave]


def checks_sentence(analysis: Analysis) -> str:
    results = list(outcomes(analysis).values())
    failed, passed = results.count("failed"), results.count("passed")
    if not failed + passed:
        return "These marks allow no check of what the model assumes."
    opening = f"These marks allow {counted(failed + passed, 'check')} of what the model assumes"
    return f"{opening}, and {failed or 'none'} of them failed."


def checks_table(analysis: Analysis) -> pd.DataFrame:
    """A row for each assumption, with what the marks say of it."""
    failed, known = failures(analysis.case.checks), outcomes(analysis)
    name_items = len(analysis.sitting.items) > 1
    plain = {"passed": "Nothing speaks against it.", "untested": "These marks allow no test."}
    found = [
        what_was_seen(failed[each], name_items) if each in failed else plain[known[each.code]]
        for each in _ALL
    ]
    return pd.DataFrame({"assumption": [each.title for each in _ALL], "found": found})


def check_sentences(analysis: Analysis) -> list[str]:
    """Each check's outcome, and then its assumption. Those that failed come first."""
    checks = list(zip(outcomes(analysis).values(), checks_table(analysis).to_numpy(), strict=True))
    return [
        f'{label}: "{title}" {found}' if outcome == "failed" else f'{label}: "{title}"'
        for wanted, label in _LABELS.items()
        for outcome, (title, found) in checks
        if outcome == wanted
    ]


def suspects(fit: Fit) -> pd.DataFrame:
    """`suspects.csv`: the marks that are probably slips."""
    tables = [
        _suspects(fit.sitting, item, fit.screening.slips[item.name])
        for item in fit.sitting.items
        if len(fit.screening.slips[item.name])
    ]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=list(_SUSPECT_COLUMNS))
    return table.astype(_SUSPECT_COLUMNS).sort_values("examinee", kind="stable", ignore_index=True)


def _suspects(sitting: Sitting, item: Item, slips: pd.DataFrame) -> pd.DataFrame:
    row, seeds = slips["row"].to_numpy(np.int64), item.seeds
    script = np.append(item.examinee, len(sitting.examinees) + seeds.script)[row]
    counts = np.append(item.counted, np.zeros(len(seeds.score), dtype=bool))[row]
    others, usual_gap = (
        slips[key].fillna(0).round(1).map(number) for key in ("others", "usual_gap")
    )
    beside = np.where(slips["other_marks"] == 1, "The other mark is ", "The other marks average ")
    beside = beside + others + ", and two marks usually differ by " + usual_gap + "."
    text = beside.where(
        slips["other_marks"] > 0, "It is far below the rest, and may have lost a digit."
    )
    text += np.where(counts, " This mark counts.", " This mark does not count.")
    is_standard = slips["definitive"].notna().to_numpy()
    rater, score = np.append(item.rater, seeds.rater)[row], np.append(item.score, seeds.score)[row]
    table = {
        "examinee": sitting.examinees.astype("str").append(seeds.names).take(script),
        "item": item.name,
        "rater": np.where(is_standard, "", np.array(item.raters)[rater]),
        "score": np.where(is_standard, slips["definitive"], score),
        "text": text.to_numpy(),
    }
    return pd.DataFrame(table)
