"""Simulated sittings under random rules and policies, taken through approval and late scripts."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

import raterboard
from raterboard.grading.approval.making import with_override
from raterboard.grading.policy import final_grades
from raterboard.storage.review import approved, with_late_grades_released
from raterboard.storage.review_file import review_bytes

DAY, LABELS = date(2026, 7, 1), ["G1", "G2", "G3", "G4"]
RULES = ["mean", "sum", "closest-two", "median", "highest"]
SCHEMES = ["joint", "additive", "nonlinear", "operational", "joint", "tadj", "additive"]
LENIENCY = {"Ames": 1.4, "Baker": -1.2, "Chen": 0.5, "Diaz": -0.6, "Evans": 0.0}


def pick(rng, *options):
    return options[rng.integers(len(options))]


def random_exam(rng, seed):
    """The first few seeds between them have every rule for combining marks."""
    items = {
        name: {"min": pick(rng, 0, 0, 1), "max": pick(rng, 10, 20), "weight": weight}
        for name in "ABC"[: pick(rng, 1, 2, 3, 3)]
        for weight in [pick(rng, 1, 1, 2, 0.35, 1.5, 3.0556)]
    }
    exam = {
        "combine": RULES[seed % len(RULES)],
        "low_is_good": pick(rng, False, False, True),
        "missing_parts": pick(rng, "ungraded", "ungraded", "zero"),
        "remarks": pick(rng, "average", "replace"),
        "items": items,
        "policy": {
            "scheme": SCHEMES[seed % len(SCHEMES)],
            "only_clear": pick(rng, False, False, True),
            "never_lower": pick(rng, False, True),
        }
        | pick(rng, {}, {}, {"cap": 0.5}, {"cap": 0.25}),
    }
    if len(items) == 3 and rng.random() < 0.7:
        exam["choices"] = [
            pick(rng, {"items": ["B", "C"], "best": 1}, {"items": [*"ABC"], "best": 2})
        ]
    if rng.random() < 0.6:
        exam["objective"] = {"weight": pick(rng, 1, 0.5), "max": 20}
    return exam


def random_marks(rng, exam, ids, usual, objective_step, penalties):
    """Most essays have the `usual` number of ratings, and some have marks of other roles."""
    rows = []
    for examinee in ids:
        ability, own = rng.normal(0.55, 0.22), {}
        if "objective" in exam:
            score = round(np.clip(20 * ability, 0, 20) / objective_step) * objective_step
            own["objective"] = "" if rng.random() < 0.04 else str(score)
        if penalties:
            own["deduction"] = pick(rng, "", "", "", "", "1.5", "30")
        for n, (item, scale) in enumerate(exam["items"].items()):
            if n and rng.random() < (0.25 if "choices" in exam else 0.08):
                continue
            roles = ["operational"] * pick(rng, usual, usual, usual, 1, 3, 4)
            extra = pick(rng, *[None] * 9, "check", "remark", "remark", "agreed", "final")
            for rater, role in zip(rng.permutation([*LENIENCY]), [*roles, extra], strict=False):
                mark = round(ability * scale["max"] + LENIENCY[rater] + rng.normal())
                if role:
                    mark = np.clip(mark, scale["min"], scale["max"])
                    given = {"rater": "" if role == "agreed" else rater, "role": role}
                    rows.append({"examinee": examinee, "item": item, "score": mark} | given | own)
    return pd.DataFrame(rows)


def stages(seed, folder):
    """Each report in turn: before approval, with late scripts, and with those released too.

    The late scripts outnumber the first, and differ in their steps and numbers of ratings.
    """
    rng = np.random.default_rng(seed)
    exam, usual, penalties = random_exam(rng, seed), pick(rng, 2, 2, 3), rng.random() < 0.4
    first = random_marks(rng, exam, [f"E{n:02}" for n in range(36)], usual, 1, penalties)
    late = random_marks(rng, exam, [f"L{n:02}" for n in range(44)], 5 - usual, 0.25, penalties)
    top = _highest_composite(exam, usual if exam["combine"] == "sum" else 1)
    cuts = sorted({round(share * top) for share in (0.42, 0.55, 0.68)})
    exam["grades"] = {
        "labels": LABELS[: len(cuts) + 1],
        "cuts": cuts,
        "confirmed_cuts": cuts,
        "keep_shares": pick(rng, False, True),
    } | pick(rng, {}, {}, {"round_to": 1}, {"round_to": 0.5})

    def reopened(review, *more):
        (path := folder / "sitting.raterboard").write_bytes(review_bytes(review))
        return raterboard.analyse([path, *more], schemes="additive")

    report = _overriding(rng, raterboard.analyse(first, exam, "additive"))
    yield report, exam, first
    report = _overriding(rng, reopened(approved(report.analysis, "The chair", DAY), late))
    yield report, exam, pd.concat([first, late])
    yield reopened(with_late_grades_released(report.analysis)), exam, pd.concat([first, late])


def _highest_composite(exam, summed):
    tops = {name: summed * item["weight"] * item["max"] for name, item in exam["items"].items()}
    for choice in exam.get("choices", []):
        del tops[min(choice["items"], key=tops.get)]
    return sum(tops.values()) + 20 * exam.get("objective", {"weight": 0})["weight"]


def _overriding(rng, report):
    """With an override for one examinee of each basis."""
    analysis, decisions, was = report.analysis, report.analysis.decisions, report.analysis.final
    for examinee in report.final_grades.groupby("basis").sample(1, random_state=rng)["examinee"]:
        grade = pick(rng, *analysis.grader.labels)
        decisions = with_override(was, decisions, examinee, grade, "Illness", DAY)
    now = final_grades(was.grader, analysis.fit.outcomes, was.policy, decisions, analysis.released)
    return raterboard.Report(replace(analysis, decisions=decisions, final=now))
