"""A department's dissertations: a supervisor, a second marker, and the mark that they agree."""

import io
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from raterboard.core.exam import Exam, GradeRules, ItemRules
from raterboard.simulate.marked_once import Simulated

_CLASSES, _CUTS = ("Fail", "Third", "2:2", "2:1", "First"), (40, 50, 60, 70)
EXAM = Exam(
    name="Dissertations (simulated)",
    items={"essay": ItemRules(max=Decimal(100))},
    grades=GradeRules(_CLASSES, tuple(map(Decimal, _CUTS)), round_to=Decimal(1)),
)


def dissertations(
    seed: int, students: int = 180, leniency_sd: float = 1.0, generosity: float = 2.5
) -> Simulated:
    """Some of the 40 markers mostly supervise. Any supervisor marks `generosity` points higher."""
    rng = np.random.default_rng(seed)
    markers = pd.Index([f"Marker {number:02}" for number in range(1, 41)])
    supervises = np.linspace(0.1, 0.9, len(markers))
    first = rng.choice(len(markers), students, p=supervises / supervises.sum())
    second = first.copy()
    while (same := second == first).any():
        second[same] = rng.choice(len(markers), same.sum(), p=supervises[::-1] / supervises.sum())

    ids = pd.Index(np.arange(1, students + 1)).astype("str").str.zfill(5)
    true, leniency = rng.normal(62, 8, students), rng.normal(0, leniency_sd, len(markers))
    effects = leniency[[first, second]]
    scores = true + effects + [[generosity], [0]] + rng.normal(0, 4, effects.shape)
    scores = np.clip(np.rint(scores), 0, 100)
    # They meet somewhere between their marks, on a whole or a half mark.
    agreed = np.rint(2 * (scores[0] + rng.beta(4, 4, students) * (scores[1] - scores[0]))) / 2
    ratings = pd.DataFrame(
        {
            "examinee": np.tile(ids, 3),
            "rater": [*markers[first], *markers[second], *[""] * students],
            "score": np.append(scores, agreed),
            "role": np.repeat(["operational", "operational", "agreed"], students),
            "position": np.repeat(["supervisor", "2", ""], students),
        }
    )
    return Simulated(
        ratings,
        {"essay": pd.Series(leniency, markers)},
        pd.DataFrame({"essay": true}, ids),
        pd.Series(np.append(effects, effects.mean(axis=0))),
    )


def saved(ratings: pd.DataFrame) -> dict[str, bytes]:
    """A row for each student, under a title and two header rows, with averages and classes."""
    first, second, agreed = (rows for _, rows in ratings.groupby("position", sort=False))
    average = (first["score"].to_numpy() + second["score"].to_numpy()) / 2
    classes = np.array(_CLASSES)[np.searchsorted(_CUTS, np.floor(agreed["score"] + 0.5), "right")]
    columns = [first["examinee"], first["rater"], first["score"], second["rater"], second["score"]]
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2026, 6, 1)})
        sheet, bold = book.add_worksheet("Dissertations"), book.add_format({"bold": True})
        sheet.write(0, 0, "Dissertation marks (simulated)", bold)
        for column, title in ((1, "Supervisor"), (3, "Second marker")):
            sheet.merge_range(2, column, 2, column + 1, title, bold)
            sheet.write_row(3, column, ["Name", "Mark"], bold)
        for column, title in ((0, "Student no."), (5, "Average"), (6, "Agreed mark"), (7, "Class")):
            sheet.merge_range(2, column, 3, column, title, bold)
        for column, cells in enumerate([*columns, average, agreed["score"], classes]):
            sheet.write_column(4, column, cells.tolist())
        means = [round(rows["score"].mean(), 1) for rows in (first, second)]
        sheet.write_row(4 + len(first), 0, ["Mean", None, means[0], None, means[1]], bold)
        sheet.set_column(0, 7, 13)
    return {"department.xlsx": out.getvalue()}
