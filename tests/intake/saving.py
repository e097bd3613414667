"""One sitting, written out in the layouts, formats and dialects that boards use."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import xlwt

from raterboard.core.exam import Exam
from raterboard.intake.exam_file import parse_exam
from raterboard.intake.files import File
from raterboard.intake.opening import open_input
from raterboard.intake.steps import Intake

RATERS = ["Müller", "Ng", "O'Brien", "van der Sträten", "Zoë Kay", "Smith, J"]
IDS = ["007", "NA", "1E5", "Max", "0012", "A-17", *(f"S{n}" for n in range(20, 34))]
WORDS = {
    "examinee": ["examinee", "Candidate", "Student ID", "Candidate No.", "student_number", "Pupil"],
    "rater": ["rater", "Marker", "Examiner", "Reader", "Judge", "Assessor"],
    "score": ["score", "Mark", "Points", "Rating", "Grade"],
    "item": ["item", "Question", "Task", "Essay"],
}


def read(files, settings=None):
    """The ratings as a sorted list of (examinee, item, rater, score)."""
    exam = parse_exam(settings) if settings else Exam()
    marks = Intake([open_input(each) for each in files]).marks(exam)
    assert not marks.problems, marks.problems
    return listing(marks.ratings)


def listing(ratings):
    return sorted(map(tuple, ratings[["examinee", "item", "rater", "score"]].to_numpy().tolist()))


def sitting(rng, items):
    """Two raters for each examinee, who mark every item."""
    return pd.DataFrame(
        [
            (examinee, item, rater, float(rng.integers(0, 21) / 2), turn)
            for examinee in IDS
            for turn, rater in enumerate(rng.choice(RATERS, 2, replace=False).tolist())
            for item in items
        ],
        columns=["examinee", "item", "rater", "score", "turn"],
    )


def _rows(table):
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def long_rows(ratings, w, rng):
    several = ratings["item"].nunique() > 1
    columns = rng.permutation(["examinee", "rater", "score", *["item"] * several]).tolist()
    return {"Marks": [[w[name] for name in columns], *_rows(ratings[columns])]}


def side_by_side(ratings, w, rng):
    keys = ["examinee", *["item"] * (ratings["item"].nunique() > 1)]
    wide = ratings.pivot(index=keys, columns="turn", values=["rater", "score"])
    wide = wide[[(what, turn) for turn in (0, 1) for what in ("rater", "score")]]
    rater, score, lead = w["rater"], w["score"].replace("Grade", "Mark"), [w[key] for key in keys]
    headers = [
        [[*lead, f"{rater} 1", f"{w['score']} 1", f"{rater} 2", f"{w['score']} 2", "Average"]],
        [[*lead, f"First {rater}", f"First {score}", f"Second {rater}", f"2nd {score}", "Mean"]],
        [[*lead, rater, score, rater, score, "Difference"]],
        [[*lead, "Supervisor", score, f"Second {rater}", score, "Total"]],
        [
            [*lead, "First marking", None, "Second marking", None, "Average"],
            [*[None] * len(lead), rater, score, rater, score, None],
        ],
    ]
    wide["last", 0] = wide["score"].mean(axis=1)
    return {"Marks": [*headers[rng.integers(len(headers))], *_rows(wide.reset_index())]}


def column_for_each_rater(ratings, w, rng):
    if ratings["item"].nunique() > 1 and rng.random() < 0.5:
        return {
            item: column_for_each_rater(rows, w, rng)["Marks"]
            for item, rows in ratings.groupby("item")
        }
    keys = ["examinee", *["item"] * (ratings["item"].nunique() > 1)]
    wide = ratings.pivot(index=keys, columns="rater", values="score")
    return {"Marks": [[*(w[key] for key in keys), *wide.columns], *_rows(wide.reset_index())]}


def column_for_each_item(ratings, w, rng):
    wide = ratings.pivot(index=["examinee", "rater"], columns="item", values="score")
    header = [w["examinee"], w["rater"], *wide.columns, "Total"]
    return {"Marks": [header, *_rows(wide.assign(total=wide.sum(axis=1)).reset_index())]}


def column_for_each_examinee(ratings, w, rng):
    keys = ["rater", *["item"] * (ratings["item"].nunique() > 1)]
    wide = ratings.query("examinee != 'Max'").pivot(index=keys, columns="examinee", values="score")
    return {"Marks": [[*(w[key] for key in keys), *wide.columns], *_rows(wide.reset_index())]}


def sheet_for_each_rater(ratings, w, rng):
    sheets = {}
    for rater, rows in ratings.groupby("rater"):
        wide = rows.pivot(index="examinee", columns="item", values="score")
        header = [w["examinee"], *(wide.columns if wide.shape[1] > 1 else [w["score"]])]
        sheets[rater] = [header, *_rows(wide.reset_index())]
    return sheets


def sheet_for_each_item(ratings, w, rng):
    return {item: long_rows(rows, w, rng)["Marks"] for item, rows in ratings.groupby("item")}


ANY_ITEMS = [
    long_rows,
    side_by_side,
    column_for_each_rater,
    column_for_each_examinee,
    sheet_for_each_rater,
]
SEVERAL_ITEMS = [column_for_each_item, sheet_for_each_item]


def decorated(rows, rng):
    """With a title above, and totals or a note below."""
    header = 2 if rows[1][0] is None else 1
    case = rng.choice([str, str.upper, str.lower])
    known = {word for words in WORDS.values() for word in words}
    rows = [[case(cell) if cell in known else cell for cell in rows[0]], *rows[1:]]
    if rng.random() < 0.3:
        rows.insert(rng.integers(header + 1, len(rows) + 1), [])
    if rng.random() < 0.4 and rows[-1] and isinstance(rows[-1][0], str):
        rows.append(
            [
                rng.choice(["Mean", "TOTAL", "Average:"]).item(),
                *(5.25 if isinstance(c, float) else None for c in rows[-1][1:]),
            ]
        )
    if rng.random() < 0.3:
        rows += [[], ["Checked by the exams office on Friday"]]
    titles = [[], [["History, paper 2"], []], [["Marks"], ["Centre:", "Leeds", "Year:", 2026], []]]
    return titles[rng.integers(3)] + rows


def as_text(rows, rng):
    separator = rng.choice([",", ";", "\t", "|"]).item()
    comma = separator != "," and rng.random() < 0.5
    width = max(map(len, rows)) * (rng.random() < 0.5)
    out = io.StringIO()
    quoting = csv.QUOTE_ALL if rng.random() < 0.2 else csv.QUOTE_MINIMAL
    ending = rng.choice(["\n", "\r\n", "\r"]).item()
    for row in rows:
        cells = [f"{c:g}".replace(".", ".,"[comma]) if isinstance(c, float) else c for c in row]
        csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=ending).writerow(
            cells + [None] * (width - len(cells))
        )
    return out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def _padded(rows):
    width = max(map(len, rows))
    return pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object)


def as_workbook(sheets, kind):
    out = io.BytesIO()
    if kind == "xlsx":
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(out)
    elif kind == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for (row, column), cell in np.ndenumerate(_padded(rows).to_numpy()):
                if cell is not None:
                    sheet.write(row, column, cell)
        book.save(out)
    else:
        with pd.ExcelWriter(out, engine="odf") as book:
            for name, rows in sheets.items():
                _padded(rows).to_excel(book, sheet_name=name, header=False, index=False)
    return out.getvalue()


def saved_at_random(seed):
    """A file, and the ratings that it holds."""
    rng = np.random.default_rng(seed)
    items = [["essay"], ["Q1", "Q2", "Q3"], ["Essay A", "Essay B"]][rng.integers(3)]
    ratings = sitting(rng, items)
    layout = rng.choice(ANY_ITEMS + SEVERAL_ITEMS * (len(items) > 1))
    sheets = layout(ratings, {name: rng.choice(words).item() for name, words in WORDS.items()}, rng)
    if layout is column_for_each_examinee:  # as a heading, Max is a maximum
        ratings = ratings.query("examinee != 'Max'")
    header, *rows = next(iter(sheets.values()))
    kind = rng.choice(
        ["xlsx", "xls", "ods", *["csv", "csv", "csv", "parquet"] * (len(sheets) == 1)]
    )
    if kind == "parquet" and len(set(header)) == len(header) and rows[0][0] is not None:
        return File("marks.parquet", pd.DataFrame(rows, columns=header).to_parquet()), listing(
            ratings
        )
    sheets = {name: decorated(rows, rng) for name, rows in sheets.items()}
    if kind in ("csv", "parquet"):
        return File("marks.csv", as_text(*sheets.values(), rng)), listing(ratings)
    notes = [{}, {"Notes": [["Marks are out of 10."], ["Return to", "the exams office"]]}]
    return File(f"marks.{kind}", as_workbook(notes[rng.integers(2)] | sheets, kind)), listing(
        ratings
    )
