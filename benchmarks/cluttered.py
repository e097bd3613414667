"""A simulated sitting, saved with reworded headings and with columns and rows that are no marks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from raterboard.intake.files import File

RATERS = ["Müller", "Ng", "O'Brien", "Zoë Kay", "Mark Evans", "Okafor", "Sarah Day"]
HEADINGS = {
    "examinee": ["Candidate", "Student ID", "Candidate No.", "Matrikelnr", "Script code", "Author"],
    "rater": ["Marker", "Examiner", "Graded by", "Assessor", "Korrektor", "Who marked it"],
    "score": ["Mark", "Score", "Points", "Grade", "Essay mark", "Punkte", "Mark (out of 20)"],
    "item": ["Question", "Task", "Criterion", "Aufgabe"],
}
CRITERIA = [
    "Content", "Style", "Range of vocabulary", "Grammatical range and accuracy", "Word order",
    "Overall impression", "Task achievement", "Use of time", "Group work", "Ideas", "Inhalt",
    "Title and abstract", "Response to feedback", "Sum of evidence", "Q1", "Part B",
]  # fmt: skip
REMARKS = ["", "", "Well argued throughout.", "Needs a stronger ending.", "See me"]
TOP = 20


@dataclass(frozen=True)
class Plan:
    rng: np.random.Generator
    ratings: pd.DataFrame  # examinee, item, rater, score, and turn: 0 for the first rater
    words: dict[str, str]

    @property
    def has_items(self) -> bool:
        return self.ratings["item"].nunique() > 1

    @property
    def keys(self) -> list[str]:
        return ["examinee", "item"] if self.has_items else ["examinee"]


Sheets = dict[str, tuple[pd.DataFrame, list[str]]]  # by name: a table, and its columns of marks


@dataclass(frozen=True)
class Cluttered:
    """The files, and what the person who made them knows."""

    files: list[File]
    ratings: pd.DataFrame
    holds: dict[str, str]  # by heading, for the columns that make up the ratings
    headings_are: str  # "raters", "items" or "turns", for the columns of marks


def cluttered_files(seed: int) -> Cluttered:
    rng = np.random.default_rng(seed)
    words = {what: str(rng.choice(known)) for what, known in HEADINGS.items()}
    plan = Plan(rng, _sitting(rng), words)
    layouts = [_long, _side_by_side, _column_for_each_rater, _file_for_each_rater]
    layouts += [_column_for_each_item] * (2 if plan.has_items else 0)
    layout = layouts[rng.integers(len(layouts))]
    sheets = layout(plan)
    clutter_seed = rng.integers(2**32)  # the same for every file of the sitting
    files, holds = [], {}
    for name, (table, marks) in sheets.items():
        for text in table.columns:
            what = "score" if text in marks else text if text in words else "rater"
            holds[words.get(text, text)] = what
        own = np.random.default_rng(clutter_seed)
        table = _with_rows(_with_columns(table, marks, plan, own), marks, own)
        text = table.rename(columns=words).to_csv(index=False, float_format="%g")
        files.append(File(f"{name}.csv", text.encode()))
    headings_are = {_column_for_each_rater: "raters", _side_by_side: "turns"}.get(layout, "items")
    return Cluttered(files, plan.ratings, holds, headings_are)


def _sitting(rng: np.random.Generator) -> pd.DataFrame:
    count, raters = int(rng.integers(15, 60)), rng.permutation(RATERS)[: rng.integers(4, 8)]
    items = rng.permutation(CRITERIA)[: rng.choice([1, 1, 2, 3, 4])]
    who, turn, item = np.indices((count, 2, len(items))).reshape(3, -1)
    rater = rng.random((count, len(raters))).argsort()[who, turn]
    score = rng.normal(12, 3, count)[who] + rng.normal(0, 0.7, len(raters))[rater]
    score += rng.normal(0, 1.2, (count, len(items)))[who, item] + rng.normal(0, 1.2, len(who))
    ids = pd.Series(np.sort(rng.choice(np.arange(1000, 9999), count, replace=False))).astype("str")
    return pd.DataFrame(
        {
            "examinee": (str(rng.choice(["", "S", "2410"])) + ids).to_numpy()[who],
            "item": items[item],
            "rater": raters[rater],
            "score": np.rint(np.clip(score, 0, TOP)),
            "turn": turn,
        }
    )


def _long(plan: Plan) -> Sheets:
    return {"marks": (plan.ratings[[*plan.keys, "rater", "score"]], ["score"])}


def _side_by_side(plan: Plan) -> Sheets:
    wide = plan.ratings.pivot(index=plan.keys, columns="turn", values=["rater", "score"])
    forms = [("{} 1", "{} 2"), ("First {}", "Second {}"), ("{} A", "{} B")][plan.rng.integers(3)]
    table = pd.DataFrame(
        {
            form.format(plan.words[what]): wide[what, turn].infer_objects()
            for turn, form in enumerate(forms)
            for what in ("rater", "score")
        }
    )
    return {"marks": (table.reset_index(), list(table.columns[1::2]))}


def _column_for_each_rater(plan: Plan) -> Sheets:
    wide = plan.ratings.pivot(index=plan.keys, columns="rater", values="score")
    return {"marks": (wide.reset_index(), list(wide.columns))}


def _column_for_each_item(plan: Plan) -> Sheets:
    wide = plan.ratings.pivot(index=["examinee", "rater"], columns="item", values="score")
    return {"marks": (wide.reset_index(), list(wide.columns))}


def _file_for_each_rater(plan: Plan) -> Sheets:
    sheets: Sheets = {}
    for rater, rows in plan.ratings.groupby("rater"):
        wide = rows.pivot(index="examinee", columns="item", values="score")
        wide = wide if plan.has_items else wide.set_axis(["score"], axis="columns")
        sheets[str(rater)] = wide.reset_index(), list(wide.columns)
    return sheets


def _with_columns(
    table: pd.DataFrame, marks: list[str], plan: Plan, rng: np.random.Generator
) -> pd.DataFrame:
    """Up to four columns: facts about the examinee or the row, and figures from the marks."""
    everyone = pd.Index(plan.ratings["examinee"].unique())
    who, rows = everyone.get_indexer(pd.Index(table["examinee"])), len(table)
    chosen_by, rng = rng.spawn(2)

    def own(low: int, high: int) -> np.typing.NDArray[np.int64]:
        return np.asarray(rng.integers(low, high, len(everyone))[who])

    mean = table[marks].mean(axis="columns")
    decoys: dict[str, Any] = {
        "Surname": np.array(["Ito", "Diaz", "Chen", "Holm", "Sato", "Kaur"])[own(0, 6)],
        "Email": table["examinee"] + "@example.org",
        "Tutor group": np.array(["7A", "7B", "7C"])[own(0, 3)],
        "Word count": own(900, 3000),
        "Pages": own(4, 16),
        "Table": own(1, 6),
        "Age": own(16, 20),
        "Similarity (%)": own(0, 35),
        "Raum": own(101, 105),
        "#": 1 + np.arange(rows),
        "Minutes": rng.integers(4, 20, rows),
        "Progress": 100,
        "Out of": TOP,
        "Marked on": [f"2026-06-{day}" for day in rng.integers(13, 28, rows)],
        "Comments": rng.choice(REMARKS, rows),
        "Begründung": rng.choice(REMARKS[:-1], rows),
        "Percent": (100 * mean / TOP).round(1),
        "Rank": mean.rank(ascending=False, method="min"),
    }
    if len(marks) > 1:
        total = table[marks].sum(axis="columns")
        decoys |= {"Total": total, "Summe": total, "Average": mean.round(1), "Moyenne": mean}
    table = table.copy()
    for name in chosen_by.permutation(list(decoys))[: chosen_by.integers(1, 5)]:
        at = chosen_by.choice([0, 1, len(table.columns), len(table.columns)])
        table.insert(int(at), str(name), decoys[name])
    return table


def _with_rows(table: pd.DataFrame, marks: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Perhaps with maxima above the ratings, and means or a note below them."""
    maxima = {"examinee": rng.choice(["Points Possible", "Max marks"])} | dict.fromkeys(marks, TOP)
    means = {"examinee": rng.choice(["Mean", "Class average"])} | dict(table[marks].mean().round(2))
    note = {table.columns[0]: rng.choice(["Checked by the exams office on Friday", "-----"])}
    above = [pd.DataFrame([maxima])] if rng.random() < 0.25 else []
    below = [pd.DataFrame([row]) for row in (means, note) if rng.random() < 0.25]
    return pd.concat([*above, table, *below])[table.columns]
