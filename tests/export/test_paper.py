"""The report for the board, as a PDF and as a Word file."""

import io
import re
import zipfile
from dataclasses import replace
from datetime import date

import docx
import numpy as np
import pandas as pd
import pytest

import raterboard
from raterboard.cli import main
from raterboard.core.findings import Finding
from raterboard.export import measure
from raterboard.export.outline import Outline
from raterboard.export.paper import charts, report_docx, report_outline, report_pdf
from raterboard.export.paper.names import Names
from raterboard.export.paper.network import network
from raterboard.export.pdf.document import typeset
from raterboard.export.word import word_file
from raterboard.intake.exam_file import exam_settings
from raterboard.report.linkage import linkage_of
from raterboard.report.scripts import script_leniency
from raterboard.simulate.samples import SAMPLES, SEED
from raterboard.storage.review import approved
from tests.helpers import frame, pdf_pages

SAMPLE = SAMPLES["de-gruijter"]
MARKS, EXAM = SAMPLE.ratings(SEED), exam_settings(SAMPLE.exam)


def analysed(**settings):
    return raterboard.analyse(MARKS, EXAM | settings, "joint")


@pytest.fixture(scope="module")
def draft():
    return analysed(board="The senate")


def word_text(data):
    body = docx.Document(io.BytesIO(data)).element.body
    return "".join(text.text or "" for text in body.xpath("//w:t"))


def rows_by_hand(*columns):
    """Each grade's examinees, percent and percent at that grade or better, from the best down."""
    for n, grade in enumerate(order := ["merit", "pass", "fail"]):
        yield " ".join(
            f"{(c == grade).sum():,} {100 * (c == grade).mean():.1f} "
            f"{100 * c.isin(order[: n + 1]).mean():.1f}"
            for c in columns
        )


def test_a_draft_says_so_and_shows_what_the_advice_would_do(draft):
    first, second, third, *_ = pdf_pages(report_pdf(draft.analysis))
    for words in "The senate", "Draft. The board has not decided", "If adjusted as advised":
        assert words in first
    for row in rows_by_hand(draft.grades["operational_grade"], draft.grades["joint_grade"]):
        assert row in first
    assert f"reliability of {draft.summary['reliability']['composite']:.2f}" in second
    assert "have not been approved" in second
    assert "Signed for the board" not in second
    assert third.startswith("Appendix A. The grades that move If the board adopts the advice")


def test_a_reason_makes_no_adjustment_a_decision():
    first = pdf_pages(report_pdf(analysed(policy={"reason": "Too late."}).analysis))[0]
    for words in "Keep the marks as they are", "Too late.", "departs from that advice":
        assert words in first
    assert "has not decided" not in first


def test_an_approved_report_has_the_grades_awarded_and_is_no_draft():
    report = analysed(policy={"scheme": "joint", "cap": 0.5, "never_lower": True})
    decisions = approved(report.analysis, "The chair", date(2026, 7, 1)).decisions
    pages = pdf_pages(report_pdf(replace(report.analysis, decisions=decisions)))
    for row in rows_by_hand(report.final_grades["as_marked"], report.final_grades["grade"]):
        assert row in pages[0]
    assert "No mark moves by more than 0.5 points. No grade is lowered" in pages[0]
    assert f"approved grades is {decisions.approval.fingerprint}" in pages[1]
    assert not any("Draft" in page for page in pages)


@pytest.mark.parametrize("word", ["word ", "W", "李"])
def test_the_first_two_pages_never_spill(word):
    labels = [f"{n}{word * 30}" for n in range(40)]
    analysis = analysed(
        name=word * 400,
        board=word * 400,
        policy={"scheme": "joint", "reason": word * 1500 + "\n" * 50},
        grades={"labels": labels, "cuts": [n / 4 for n in range(1, 40)]},
    ).analysis
    findings = tuple(Finding("withheld", f"{n}{word * 300}") for n in range(15))
    outline = report_outline(replace(analysis, findings=findings))
    for page in outline.pages:  # which is all that keeps the Word file's from spilling
        assert sum(map(measure.height, page)) < measure.HEIGHT
    outline.blocks = outline.blocks[:2]
    pages = pdf_pages(typeset(outline))
    assert "The appendices have the rest" in pages[1]
    assert pages[2].startswith("Appendix A.")


def test_word_and_the_pdf_both_have_every_word_of_the_outline(draft):
    outline, texts = report_outline(draft.analysis), []
    for block in (block for part in (*outline.pages, outline.blocks) for block in part):
        texts += [block.get("title", ""), block.get("text", "")]
        texts += ["".join(row) for row in block.get("rows", ())]
    assert len(texts) > 100
    for whole in word_text(word_file(outline)), "".join(pdf_pages(typeset(outline))):
        whole = re.sub(r"Draft · .*?Page \d+ of \d+|\s", "", whole)
        assert [text for text in texts if "".join(text.split()) not in whole] == []


def test_the_word_file_has_styles_headers_alt_text_and_page_numbers_but_no_author(draft):
    data = report_docx(draft.analysis)
    document = docx.Document(io.BytesIO(data))
    headings = [each for each in document.paragraphs if each.text.startswith("Appendix ")]
    assert {each.style.name for each in headings} == {"Heading 1"}
    assert headings[0].style.paragraph_format.keep_with_next
    assert headings[0].paragraph_format.page_break_before
    assert [len(row._tr.xpath("w:trPr/w:tblHeader")) for row in document.tables[1].rows][:3] == [
        1,
        1,
        0,
    ]
    styles = {style.style_id for style in document.styles}
    assert set(document.element.xpath("//w:pStyle/@w:val")) <= styles
    assert [len(s._inline.docPr.get("descr")) > 30 for s in document.inline_shapes] == [True] * 3
    assert "NUMPAGES" in document.sections[0].footer._element.xml
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        about = b"".join(parts.read(name) for name in parts.namelist() if "docProps" in name)
    assert b"python" not in about
    assert document.core_properties.author == document.core_properties.last_modified_by == ""


def test_text_stays_text_in_both_control_characters_too():
    typed = "<w:b/> &amp; #text[x] *a* \0\x1b\u202e\uffff"
    outline = Outline(typed, typed)
    outline.title(typed)
    outline.table(pd.DataFrame({"rater": [typed]}))
    shown = "<w:b/> &amp; #text[x] *a* [U+0000][U+001B][U+202E][U+FFFF]"
    assert word_text(word_file(outline)).count(shown) == 2
    assert "".join(pdf_pages(typeset(outline))[0].split()).count("".join(shown.split())) == 3


def test_a_scripts_leniency_is_its_criteria_weighted_and_summed():
    """Q gives 1 point more than P on A, and 2 more on B, which counts three times."""
    rows = [
        f"e{n} {item} {rater} {n % 5 + (more if rater == 'Q' else 0) + 1}"
        for n in range(20)
        for item, more in (("A", 1), ("B", 2))
        for rater in "PQ"
    ]
    exam = {"items": {"A": {"max": 10}, "B": {"max": 10, "weight": 3}}}
    marks = frame(";".join(rows), "examinee item rater score")
    report = raterboard.analyse(marks, exam | {"policy": {"scheme": "additive"}}, "additive")
    table = script_leniency(report.analysis)
    assert table["leniency"].tolist() == pytest.approx([-3.5, 3.5])
    assert table["scripts"].tolist() == [20, 20]


@pytest.mark.parametrize(("raters", "each"), [(2, 2), (3, 2), (40, 2), (40, 40), (120, 2)])
def test_the_graph_keeps_every_rater_apart_and_on_the_page(raters, each):
    rows = [(e, f"r{(e + n) % raters}", e % 7 + n % 2) for e in range(raters) for n in range(each)]
    marks = pd.DataFrame(rows, columns=["examinee", "rater", "score"])
    analysis = raterboard.analyse(marks, {"items": {"essay": {"max": 10}}}, "additive").analysis
    network(paper := Outline(), linkage_of(analysis.fit, "essay"), Names(analysis))
    chart = paper.blocks[0]
    assert all(0 < x < 1 and 0 < y < 1 for x, y, *_ in chart["dots"])
    millimetres = {
        (round(x * measure.WIDTH), round(y * chart["height"])) for x, y, *_ in chart["dots"]
    }
    assert len(millimetres) == raters
    assert len(chart["notes"]) == (raters if raters <= 40 else 0)


def test_the_command_writes_word_and_anonymises_only_a_report(tmp_path, capsys):
    (path := tmp_path / "secret.csv").write_text("examinee,rater,score\na,P,3\nb,P,5\n")
    command = ["analyse", str(path), "--out", str(tmp_path / "out"), "--anonymise"]
    assert main(command) == 2
    assert "Add --format pdf or --format docx" in capsys.readouterr().err
    assert main([*command, "--format", "docx"]) == 0
    assert "Every other file may hold names" in capsys.readouterr().out
    text = word_text((tmp_path / "out/report.docx").read_bytes())
    assert "File 1" in text
    assert "secret" not in text


def test_nothing_is_called_clear_where_nothing_could_be_checked():
    marks = frame(";".join(f"{n} R{n % 3} {n % 9}" for n in range(30)))
    analysis = raterboard.analyse(marks, {"items": {"essay": {"max": 9}}}, "joint").analysis
    text = str(report_outline(analysis).pages[1])
    assert "allow no check of the raters" in text and "Nothing was found" not in text


def test_the_column_with_most_to_say_gets_most_room():
    name, found = "Professor Dr Ann Long (External, University of Somewhere)", "some words " * 20
    widths = measure.column_widths(["Rater", "Found", "Standing"], [[name], [found], ["Open"]])
    assert widths[1] > 1.5 * widths[0] > widths[2] and sum(widths) == pytest.approx(measure.WIDTH)


def test_no_bar_of_the_histogram_straddles_a_cut():
    paper, cuts = Outline(), {"Befriedigend": 40.0, "Ausreichend": 50.0, "Mangelhaft": 70.0}
    charts.histogram(paper, np.arange(8, 100, 0.25), cuts)
    (chart,) = paper.blocks
    assert [note[-1] for note in chart["notes"]] == list(cuts)
    assert not any(x < line[0] < x + w for x, _, w, *_ in chart["boxes"] for line in chart["lines"])


def test_the_first_page_says_that_a_cut_was_moved():
    grades = {"labels": ["Fail", "Pass"], "cuts": [4], "moved_from": [5]}
    exam = {"items": {"essay": {"max": 9}}, "grades": grades, "policy": {"reason": "Hard paper."}}
    analysis = raterboard.analyse(frame("1 A 3; 2 A 4; 3 A 8"), exam, "joint").analysis
    text = pdf_pages(report_pdf(analysis))[0]
    assert "and move a boundary" in text and "moved the cut for Pass from 5 to 4" in text
