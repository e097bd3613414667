"""Page, workbook, PDF, CSV and appeal sheet agree on every grade, and each sheet adds up.

To try further seeds: `python -m tests.record.test_one_record FIRST LAST`.
"""

import io
import json
import re
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

from raterboard.core.blocks import joined
from raterboard.export.bundle import report_files
from raterboard.export.contents import as_bytes
from raterboard.export.pdf.appeal import appeal_sheet
from raterboard.report import final
from raterboard.report.standing import standing_of
from tests.helpers import pdf_text
from tests.record import by_hand
from tests.record.sittings import stages

COLUMNS = ["examinee", "grade", "composite", "basis", "as_marked"]


def plain(table):
    table = table.iloc[:, :5].set_axis(COLUMNS, axis="columns")
    texts = dict.fromkeys(["grade", "basis", "as_marked"], "str")
    return table.astype(texts | {"composite": float}).fillna(dict.fromkeys(texts, ""))


def check_counts(report, exam, files, grades):
    """Every count is worked out again from the CSV file's rows."""
    labels, analysis = exam["grades"]["labels"], report.analysis
    rank = {label: (-n if exam["low_is_good"] else n) for n, label in enumerate(labels)}
    rise = grades["grade"].map(rank) - grades["as_marked"].map(rank)
    moved, awarded = grades[grades["grade"] != grades["as_marked"]], grades[grades["grade"] != ""]
    up, down, new = (rise > 0).sum(), (rise < 0).sum(), (moved["as_marked"] == "").sum()
    holding = {label: (grades["grade"] == label).sum() for label in labels}
    counts = json.loads(as_bytes(files["summary.json"]))["final_grades"]
    expected = {"awarded": len(awarded), "changed": len(moved), "up": up, "down": down}
    expected |= {"newly_graded": new, "holding": holding}
    expected["overridden"] = len({each.examinee for each in analysis.decisions.overrides})
    expected["not_lowered"] = (grades["basis"] == "not lowered").sum()
    assert {key: counts[key] for key in expected} == expected

    sentence = final.policy_sentence(analysis)
    figures = [len(moved), len(awarded), up, down, *([new] if new else [])]
    figures = figures if len(moved) else [len(awarded)]
    assert list(map(int, re.findall(r"\d+", sentence)))[: len(figures)] == figures
    by_grade, movers = final.by_grade(analysis), final.movers(analysis)
    assert by_grade["examinees"].sum() == by_grade["finally_holding"].sum() == len(awarded)
    for row in by_grade.itertuples():
        own = rise[awarded.index][
            awarded["as_marked"] == row.operational_grade.replace("(no grade)", "")
        ]
        assert (row.examinees, row.up, row.down) == (len(own), (own > 0).sum(), (own < 0).sum())
        assert row.finally_holding == holding.get(row.operational_grade, 0)
    listed = movers[["examinee", "final_grade", "final_composite", "basis", "operational_grade"]]
    pd.testing.assert_frame_equal(plain(listed), moved.reset_index(drop=True))

    book = pd.read_excel(
        io.BytesIO(as_bytes(files["report.xlsx"])), sheet_name=None, engine="openpyxl"
    )
    pd.testing.assert_frame_equal(plain(book["Final grades"]), grades)
    assert book["All grades"]["Grade as marked"].fillna("").tolist() == list(grades["as_marked"])
    if len(moved):
        in_book = plain(book["Who moves"].iloc[:, [0, 2, 4, 5, 1]])
        pd.testing.assert_frame_equal(in_book, moved.reset_index(drop=True))
    record = pdf_text(as_bytes(files["report.pdf"]))
    summary = " ".join(str(cell) for cell in book["Summary"].to_numpy().flat if pd.notna(cell))
    for text in (record, summary):
        assert sentence in text
    for row in by_grade.itertuples(index=False):
        assert " ".join(map(str, row)) in summary
        assert " ".join(map(str, row)) in record or moved.empty  # which prints no table of zeros
    for count in holding.values():
        assert f" {count} {100 * count / len(awarded):.1f} " in record
    assert sentence in " ".join(repr(report).split())
    for row in moved.itertuples():
        opening = " ".join(filter(None, [row.examinee, row.as_marked, row.grade]))
        assert re.search(rf"{opening} [\d. ]*{row.basis}", record)


def check_sheet(analysis, exam, given, usual, row):
    sheet = by_hand.printed(analysis, row.examinee)
    shown = [(m["Item"], m["Rater"], by_hand.value(m["Score"])) for m in sheet.marks]
    assert sorted(shown) == sorted(given[["item", "rater", "score"]].itertuples(index=False))
    deduction = Fraction(given.iloc[0].get("deduction") or 0)
    composite, as_marked, grade = by_hand.result_by_hand(sheet, exam, usual, deduction)
    assert (as_marked or "", grade or "") == (row.as_marked, row.grade)
    assert sheet.headline == (f"Grade {grade}" if grade else "No grade")
    assert standing_of(analysis, row.examinee).grade == grade
    if composite is None:
        assert pd.isna(row.composite)
    else:
        assert float(composite) == pytest.approx(row.composite, abs=1e-6)
        assert by_hand.value(re.search(rf"is ({by_hand.FIGURE}) point", sheet.text)[1]) == composite
    if row.basis == "as marked":
        assert grade == as_marked
    return sheet


def usual_numbers(marks, exam):
    """Of ratings on each item, where they are summed; of two equally common, the smaller."""
    essays = marks[marks["role"] == "operational"].groupby(["item", "examinee"]).size()
    return {i: int(essays[i].mode()[0]) if exam["combine"] == "sum" else 1 for i in exam["items"]}


def check_seed(seed, folder, sheets_of_each_basis):
    """Returns the number of sheets checked, by basis."""
    seen, earlier, usual, sheets = Counter(), None, None, {}
    for stage, (report, exam, marks) in enumerate(stages(seed, folder)):
        analysis = report.analysis
        files = report_files(analysis, ["csv", "xlsx", "pdf"])
        grades = plain(pd.read_csv(io.BytesIO(as_bytes(files["final_grades.csv"]))))
        pd.testing.assert_frame_equal(plain(joined(final.final_blocks(analysis))), grades)
        if stage == seed % 3:  # the workbook and the PDF are slow to make and to read
            check_counts(report, exam, files, grades)

        latest = {each.examinee: each.grade for each in analysis.decisions.overrides}
        now = grades.set_index("examinee")
        assert now["grade"][now["basis"] == "override"].to_dict() == latest
        if earlier is not None:
            was = earlier.drop(latest, errors="ignore")
            pd.testing.assert_frame_equal(now.loc[was.index], was)
        earlier, usual = now, usual or usual_numbers(marks, exam)

        kinds = grades.groupby([grades["basis"], grades["examinee"].str[0]])
        for row in kinds.head(sheets_of_each_basis).itertuples():
            sheet = check_sheet(
                analysis, exam, marks[marks["examinee"] == row.examinee], usual, row
            )
            sum_itself = sheet.marks, [line for line in sheet.lines if "Grade " not in line[0]]
            if pd.notna(row.composite):  # approval releases no sum for the others
                assert sheets.setdefault(row.examinee, sum_itself) == sum_itself
            seen[row.basis] += 1
    on_paper = "".join(pdf_text(appeal_sheet(analysis, row.examinee)).split())
    assert all("".join("".join(line).split()) in on_paper for line in sheet.lines)
    return seen


@pytest.mark.parametrize("seed", range(5))
def test_everything_agrees_on_every_grade_and_each_sheet_adds_up(seed, tmp_path):
    assert check_seed(seed, tmp_path, sheets_of_each_basis=1)["override"]


if __name__ == "__main__":
    checked = Counter()
    for each in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        with tempfile.TemporaryDirectory() as scratch:
            checked += check_seed(each, Path(scratch), sheets_of_each_basis=3)
        print(each, dict(checked), flush=True)
