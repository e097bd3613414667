"""An item with too many raters to compare is said to be untested, and never seems sound."""

import pytest

import raterboard
from raterboard.export.pdf.feedback import feedback_sheet
from raterboard.report import agenda, flags, overview, overview_words
from raterboard.simulate.faults import EXAM, double_marking
from tests.helpers import exported, finding_codes, pdf_text

NOT_TESTED = "were not tested"


@pytest.fixture
def report(monkeypatch):
    """Of a sitting in which several raters would else be flagged."""
    monkeypatch.setattr("raterboard.raters.habits.MOST_RATERS", 5)
    return raterboard.analyse(double_marking(1)[0], EXAM, "additive")


def test_the_flags_the_summary_and_the_paper_say_so(report):
    (row,) = report.flags.itertuples()
    assert (row.rater, row.item, row.flag) == ("", "essay", "untested")
    assert NOT_TESTED in row.text
    assert agenda.Entry(row.text, "Raters") in agenda.matters(report.analysis)
    files = exported(report, ("csv", "pdf"))
    assert NOT_TESTED in files["flags.csv"].decode()
    assert NOT_TESTED in pdf_text(files["report.pdf"])
    assert "No rater is flagged" not in pdf_text(files["report.pdf"])


def test_the_raters_page_and_the_sheet_ask_for_no_more_marks(report):
    analysis = report.analysis
    for text in overview_words.rest_sentence(analysis), flags.flag_sentence(analysis, "essay"):
        assert NOT_TESTED in text and "More second marks" not in text
    table = overview.overview(analysis).table.query("standing != @overview.OPEN_ALERT")
    assert len(table) and table["text"].str.startswith("Not tested").all()
    assert "not fully tested" in pdf_text(feedback_sheet(analysis, table["rater"].iloc[0]))


def test_an_item_at_the_limit_is_tested(monkeypatch):
    marks = double_marking(1)[0]
    monkeypatch.setattr("raterboard.raters.habits.MOST_RATERS", marks["rater"].nunique())
    report = raterboard.analyse(marks, EXAM, "additive")
    assert "raters-untested" not in finding_codes(report)
    assert len(report.flags) and "untested" not in set(report.flags["flag"])
