"""Tables with a row for each examinee."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Ints
from raterboard.core.blocks import Blocks, as_text, coded, kinds, slices
from raterboard.grading.awarded import disagreeing
from raterboard.grading.results import OPERATIONAL
from raterboard.plans.remarking import risk
from raterboard.report.final import labelled


def scores(analysis: Analysis) -> Blocks:
    """`scores.csv`: a row for each examinee and item."""
    ids, items = analysis.sitting.examinees, analysis.grader.item_names
    names = kinds(items)
    for rows in slices(len(ids), len(items)):
        table = {
            "examinee": ids[rows].repeat(len(items)) if len(items) > 1 else ids[rows],
            "item": coded(names, np.tile(np.arange(len(items)), len(ids[rows]))),
        }
        by_scheme = {
            name: np.column_stack([results.scores[item][rows] for item in items]).ravel()
            for name, results in analysis.results.items()
        }
        yield pd.DataFrame(table | by_scheme, copy=False)


def true_scores(analysis: Analysis) -> Blocks:
    """`true_scores.csv`: each essay's true score as a normal distribution, from joint."""
    yardstick, ids = analysis.fit.yardstick, analysis.sitting.examinees
    known = {
        name: fit.true_scores(analysis.sitting.item(name), yardstick.inconsistency[name])
        for name, fit in yardstick.fits.items()
        if name in yardstick.inconsistency
    }
    if not known:
        yield pd.DataFrame(columns=["examinee", "item", "mean", "sd"])
        return
    for rows in slices(len(ids), len(known)):
        pieces = []
        for n, (who, mean, sd) in enumerate(known.values()):
            own = slice(*np.searchsorted(who, [rows.start, rows.stop]))
            pieces.append((who[own], np.full(own.stop - own.start, n), mean[own], sd[own]))
        who, item, mean, sd = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(who, kind="stable")
        table = {
            "examinee": ids.take(who[order]),
            "item": coded(list(known), item[order]),
            "mean": mean[order],
            "sd": sd[order],
        }
        yield pd.DataFrame(table, copy=False)


def grades(analysis: Analysis) -> Blocks:
    """`grades.csv`: a row for each examinee."""
    sitting, chance = analysis.sitting, risk(analysis)
    labels = {name: labelled(analysis, each.grade) for name, each in analysis.results.items()}
    for rows in slices(len(sitting.examinees)):
        table: dict[str, object] = {"examinee": sitting.examinees[rows]}
        for name, results in analysis.results.items():
            table[f"{name}_composite"] = results.composites[rows].values
            table[f"{name}_grade"] = labels[name][rows]
        if sitting.awarded is not None:
            table["awarded"] = pd.array(sitting.awarded[rows], dtype="str")
        table["risk"] = chance[rows]
        if sitting.deduction is not None:
            table["deduction"] = sitting.deduction[rows]
        yield pd.DataFrame(table, copy=False)


def awarded_otherwise(analysis: Analysis) -> pd.DataFrame:
    """Examinees whose grade in the file is not the one that the settings give."""
    before, awarded = analysis.results[OPERATIONAL], analysis.sitting.awarded
    who = np.flatnonzero(disagreeing(analysis.grader))
    table = {
        "examinee": analysis.sitting.examinees.take(who),
        "awarded_grade": "" if awarded is None else awarded[who],
        "operational_grade": labelled(analysis, before.grade[who]),
        "operational_composite": before.composites[who].values,
    }
    return as_text(pd.DataFrame(table))


def moving(analysis: Analysis, scheme: str) -> Ints:
    """Whose grade a scheme changes (with no grades, whose composite), the largest move first."""
    before, after = analysis.results[OPERATIONAL], analysis.results[scheme]
    who = np.flatnonzero(
        after.grade != before.grade
        if analysis.exam.grades
        else after.composites.complete & (after.composites.numerator != before.composites.numerator)
    )
    change = after.composites[who].values - before.composites[who].values
    return who[np.argsort(-np.abs(change).round(9), kind="stable")]


def moves(analysis: Analysis, scheme: str, who: Ints) -> pd.DataFrame:
    """What a scheme does to these examinees."""
    before, after = analysis.results[OPERATIONAL], analysis.results[scheme]
    table: dict[str, object] = {"examinee": analysis.sitting.examinees.take(who)}
    if analysis.exam.grades:
        table |= {
            "operational_grade": labelled(analysis, before.grade[who]),
            "adjusted_grade": labelled(analysis, after.grade[who]),
            "direction": coded(["down", "up"], (before.rise(after.grade, who) > 0) * 1),
        }
    was, now = before.composites[who].values, after.composites[who].values
    table |= {"operational_composite": was, "adjusted_composite": now, "change": now - was}
    return pd.DataFrame(table, copy=False)


def movers(analysis: Analysis, scheme: str) -> pd.DataFrame:
    return as_text(moves(analysis, scheme, moving(analysis, scheme)))


def ungraded(analysis: Analysis) -> pd.DataFrame:
    """Examinees with no composite, and what they lack."""
    rows = ~analysis.results[OPERATIONAL].composites.complete
    lacking = pd.Series("", index=np.flatnonzero(rows), dtype="str")
    for part, lacks in zip(analysis.grader.parts, analysis.grader.lacking, strict=True):
        absent = np.isin(lacking.index, analysis.sitting.absent[part.name] if part.item else [])
        words = pd.Series(np.where(absent, " (absent)", " (no mark)"), lacking.index, dtype="str")
        lacking = lacking.mask(lacks[rows], lacking + f", {part.name}" + words)
    lacking[analysis.sitting.withheld] += ", a row that is set aside"
    lacking[analysis.sitting.waiting] += ", waiting for a stopped rater's mark to be replaced"
    return pd.DataFrame(
        {
            "examinee": analysis.sitting.examinees[rows],
            "no_score_for": lacking.str.removeprefix(", "),
        }
    )
