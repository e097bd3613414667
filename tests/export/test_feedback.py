"""The raters' feedback sheets."""

import io
import re

import pandas as pd
from pypdf import PdfReader

import raterboard
from raterboard.export.names import file_name
from raterboard.export.pdf.feedback import feedback_sheet, feedback_sheets
from raterboard.simulate.faults import EXAM, double_marking
from tests.helpers import frame


def only_page(pdf):
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    return " ".join(page.extract_text().split())


def test_each_sheet_tells_its_own_rater_and_names_no_other():
    marks, faults = double_marking(2, ["severe"], raters=8)
    report = raterboard.analyse(marks, EXAM, schemes="additive")
    sheets = feedback_sheets(report.analysis)
    assert len(sheets) == 8
    for rater, fault in faults.items():
        text = only_page(sheets[file_name("feedback", rater, ".pdf")])
        assert set(re.findall(r"R\d{4}", text)) == {rater}
        assert ("tended to be lower" in text) == (fault == "severe")


def test_many_faults_items_and_long_names_fit_one_page():
    rater, parts = '#strong[$x$] <b> "' + "W" * 150, []
    for number, fault in enumerate(["lenient", "severe", "erratic", "narrow", "drift"] * 2):
        marks, faults = double_marking(number, [fault], raters=8)
        marks["rater"] = marks["rater"].replace(faults.index[faults == fault][0], rater)
        parts.append(marks.assign(item=f"{number} {'Wide words ' * 9}"))
    marks = pd.concat(parts)
    marks["examinee"] += "W" * 80
    report = raterboard.analyse(marks, {"name": "Long " * 60}, schemes="additive")
    text = only_page(feedback_sheet(report.analysis, rater))
    assert "#strong[$x$] <b>" in text
    assert "Your standard moved" in text
    assert "5 more items" in text


def test_few_scripts_earn_no_praise_and_pooled_codes_no_sheet():
    marks = frame("a P 5; a Q 5; b P 3; b 999 4")
    report = raterboard.analyse(marks, {"pooled_raters": ["999"]}, schemes="additive")
    sheets = feedback_sheets(report.analysis)
    assert list(sheets) == [file_name("feedback", rater, ".pdf") for rater in "PQ"]
    text = only_page(sheets[file_name("feedback", "P", ".pdf")])
    assert "Not enough evidence" in text
    assert "in line" not in text.lower()


def test_file_names_are_safe_and_distinct():
    raters = ["../a", "..\\a", "Ng", "ng", "ng(1)", "Müller", "Muller", "CON", "李", "王", "?", "*"]
    raters += ["x" * 300, "x" * 301, "𠀀" * 300]
    names = {rater: file_name("feedback", rater, ".pdf") for rater in raters}
    assert len({name.casefold() for name in names.values()}) == len(raters)
    for name in names.values():
        assert re.fullmatch(r"feedback-[\w-]+\.pdf", name)
        assert len(name.encode()) < 255
