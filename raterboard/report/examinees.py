"""Tables with a row for each examinee."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.evidence.joint import JointFit
from raterboard.grading.results import OPERATIONAL
from raterboard.report.final import labelled
from raterboard.review.awarded import disagreeing


def scores(analysis: Analysis) -> pd.DataFrame:
    """`scores.csv`: a row for each examinee and item."""
    examinees = analysis.sitting.ids
    items = pd.Index([item.name for item in analysis.sitting.items], dtype="str")
    table = {
        "examinee": examinees.repeat(len(items)),
        "item": items.take(np.tile(np.arange(len(items)), len(examinees))),
    }
    by_scheme = {
        name: np.column_stack([results.scores[item] for item in items]).ravel()
        for name, results in analysis.results.items()
    }
    return pd.DataFrame({**table, **by_scheme})


def true_scores(analysis: Analysis) -> pd.DataFrame:
    """`true_scores.csv`: each essay's true score as a normal distribution, from joint."""
    evidence = analysis.fit.evidence
    tables = [pd.DataFrame(columns=["examinee", "item", "mean", "sd"])]
    for item in analysis.sitting.items:
        fit, inconsistency = evidence.trusted[item.name], evidence.inconsistency(item)
        if isinstance(fit, JointFit) and inconsistency is not None:
            mean, sd = fit.true_scores(inconsistency)
            who = fit.ratings.examinee
            table = {
                "examinee": analysis.sitting.ids[who],
                "item": item.name,
                "mean": mean,
                "sd": sd,
            }
            tables.append(pd.DataFrame(table, index=who))
    return pd.concat(tables[1:] or tables).sort_index(kind="stable").reset_index(drop=True)


def grades(analysis: Analysis) -> pd.DataFrame:
    """`grades.csv`: a row for each examinee."""
    table = pd.DataFrame({"examinee": analysis.sitting.ids})
    for name, results in analysis.results.items():
        table[f"{name}_composite"] = results.composites.values
        table[f"{name}_grade"] = labelled(analysis, results.grade)
    if analysis.sitting.awarded is not None:
        table["awarded"] = pd.Series(analysis.sitting.awarded, dtype="str")
    return table


def awarded_otherwise(analysis: Analysis) -> pd.DataFrame:
    """Examinees whose grade in the file is not the one that the settings give."""
    before, awarded = analysis.results[OPERATIONAL], analysis.sitting.awarded
    table = {
        "examinee": analysis.sitting.ids,
        "awarded_grade": "" if awarded is None else awarded,
        "operational_grade": labelled(analysis, before.grade),
        "operational_composite": before.composites.values,
    }
    return pd.DataFrame(table)[disagreeing(analysis.grader)]


def movers(analysis: Analysis, scheme: str) -> pd.DataFrame:
    """Whose grade a scheme changes (with no grades, whose composite), the largest move first."""
    before, after = analysis.results[OPERATIONAL], analysis.results[scheme]
    change = after.composites.values - before.composites.values
    table = pd.DataFrame(
        {
            "examinee": analysis.sitting.ids,
            "operational_grade": labelled(analysis, before.grade),
            "adjusted_grade": labelled(analysis, after.grade),
            "direction": np.where(after.grade > before.grade, "up", "down"),
            "operational_composite": before.composites.values,
            "adjusted_composite": after.composites.values,
            "change": change,
        }
    )
    if analysis.exam.grades:
        table = table[after.grade != before.grade]
    else:
        table = table[np.abs(change) > 0].drop(columns=table.columns[1:4])
    return table.sort_values("change", key=lambda c: -c.abs().round(9), kind="stable")


def ungraded(analysis: Analysis) -> pd.DataFrame:
    """Examinees with no composite, and what they lack."""
    rows = ~analysis.results[OPERATIONAL].composites.complete
    lacking = pd.Series("", index=np.flatnonzero(rows), dtype="str")
    for part, lacks in zip(analysis.grader.parts, analysis.grader.lacking, strict=True):
        absent = np.isin(lacking.index, analysis.sitting.absent[part.name] if part.item else [])
        words = pd.Series(np.where(absent, " (absent)", " (no mark)"), lacking.index, dtype="str")
        lacking = lacking.mask(lacks[rows], lacking + f", {part.name}" + words)
    return pd.DataFrame(
        {"examinee": analysis.sitting.ids[rows], "no_score_for": lacking.str.removeprefix(", ")}
    )
