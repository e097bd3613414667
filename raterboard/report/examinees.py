"""Tables with a row for each examinee, and one examinee's sum in full."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.evidence.joint import JointFit
from raterboard.grading.results import OPERATIONAL, Results
from raterboard.review.awarded import disagreeing
from raterboard.sitting import ROLE_NAMES
from raterboard.wording import number


def scores(analysis: Analysis) -> pd.DataFrame:
    """`scores.csv`: a row for each examinee and item."""
    examinees = _ids(analysis)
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
            table = {"examinee": _ids(analysis)[who], "item": item.name, "mean": mean, "sd": sd}
            tables.append(pd.DataFrame(table, index=who))
    return pd.concat(tables[1:] or tables).sort_index(kind="stable").reset_index(drop=True)


def grades(analysis: Analysis) -> pd.DataFrame:
    """`grades.csv`: a row for each examinee."""
    table = pd.DataFrame({"examinee": _ids(analysis)})
    for name, results in analysis.results.items():
        table[f"{name}_composite"] = results.composites.values
        table[f"{name}_grade"] = _labels(analysis, results)
    if analysis.sitting.awarded is not None:
        table["awarded"] = pd.Series(analysis.sitting.awarded, dtype="str")
    return table


def awarded_otherwise(analysis: Analysis) -> pd.DataFrame:
    """Examinees whose grade in the file is not the one that the settings give."""
    before, awarded = analysis.results[OPERATIONAL], analysis.sitting.awarded
    table = {
        "examinee": _ids(analysis),
        "awarded_grade": "" if awarded is None else awarded,
        "operational_grade": _labels(analysis, before),
        "operational_composite": before.composites.values,
    }
    return pd.DataFrame(table)[disagreeing(analysis.grader)]


def movers(analysis: Analysis, scheme: str) -> pd.DataFrame:
    """Whose grade a scheme changes (with no grades, whose composite), the largest move first."""
    before, after = analysis.results[OPERATIONAL], analysis.results[scheme]
    change = after.composites.values - before.composites.values
    table = pd.DataFrame(
        {
            "examinee": _ids(analysis),
            "operational_grade": _labels(analysis, before),
            "adjusted_grade": _labels(analysis, after),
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
        {"examinee": _ids(analysis)[rows], "no_score_for": lacking.str.removeprefix(", ")}
    )


@dataclass(frozen=True, eq=False)
class Working:
    """One examinee's result, laid out so that it can be checked by hand."""

    ratings: pd.DataFrame
    lines: pd.DataFrame


def working(analysis: Analysis, scheme: str, examinee: str) -> Working | None:
    """None if there is no such examinee."""
    found = np.flatnonzero(analysis.sitting.examinees == examinee)
    if not len(found):
        return None
    who = int(found[0])
    return Working(_ratings(analysis, scheme, who), _lines(analysis, scheme, who))


def _ratings(analysis: Analysis, scheme: str, who: int) -> pd.DataFrame:
    outcome = analysis.fit.outcomes.get(scheme)
    tables = []
    for item in analysis.sitting.items:
        rows = item.examinee == who
        adjustment = outcome.adjustments.get(item.name) if outcome else None
        adjusted = adjustment.adjusted if adjustment else item.score
        table = {
            "item": item.name,
            "rater": pd.Index(item.raters, dtype="str").take(item.rater[rows]),
            "role": np.array(ROLE_NAMES)[item.role[rows]],
            "counts": np.where(item.counted[rows], "yes", "no"),
            "score": item.score[rows],
            "adjusted": np.where(item.counted[rows], adjusted[rows], np.nan),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def _lines(analysis: Analysis, scheme: str, who: int) -> pd.DataFrame:
    both = analysis.results[OPERATIONAL], analysis.results[scheme]
    lines: list[tuple[str, ...]] = []
    for n, part in enumerate(analysis.grader.parts):
        weight, sums = float(part.weight), []
        for results in both:
            x = (results.scores[part.name] if part.item else part.scores)[who]
            if results.counting[n][who]:
                sums.append(f"{_shown(x)} × {number(weight)} = {_shown(x * weight)}")
            else:
                sums.append("no score" if np.isnan(x) else f"{_shown(x)}, not among the best")
        lines.append((f"Item {part.name}" if part.item else "Objective score", *sums))

    total, adjusted = (r.unrounded.values[who] for r in both)
    if not np.isnan(total):
        step = number(both[0].unrounded.step_points[who])
        lines.append(("Sum", _shown(total), _shown(total + both[1].change[who])))
        lines.append((f"With the change in steps of {step}", _shown(total), _shown(adjusted)))
        if (rules := analysis.exam.grades) is not None:
            if rules.round_to:
                rounded = (_shown(r.composites.values[who]) for r in both)
                lines.append((f"Rounded to {number(rules.round_to)}", *rounded))
            lines.append(("Grade", *(_grade(rules.labels, r, who) for r in both)))
    return pd.DataFrame(lines, columns=["line", "as_marked", "as_adjusted"])


def _grade(labels: tuple[str, ...], results: Results, who: int) -> str:
    grade, cuts = int(results.grade[who]), [number(float(cut)) for cut in results.cuts]
    return f"{labels[grade]} ({f'{cuts[grade - 1]} or more' if grade else f'below {cuts[0]}'})"


def _shown(value: float) -> str:
    return number(round(value, 4))


def _ids(analysis: Analysis) -> pd.Index:
    return pd.Index(analysis.sitting.examinees, dtype="str")


def _labels(analysis: Analysis, results: Results) -> pd.Series:
    labels = analysis.exam.grades.labels if analysis.exam.grades else ()
    return pd.Series(pd.array(labels, dtype="str").take(results.grade, allow_fill=True))
