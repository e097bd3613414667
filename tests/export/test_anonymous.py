"""An anonymised report is the same whatever anyone or anything is called."""

import io
import re
import zipfile
from dataclasses import replace
from datetime import date
from typing import get_args

import numpy as np
import pandas as pd
import pypdf
import pytest

import raterboard
from raterboard.core.decisions import Decisions, Event, EventKind, Override, SecondSignature, Title
from raterboard.export.paper import report_docx, report_outline, report_pdf
from raterboard.grading.policy import final_grades
from raterboard.storage.review import approved
from tests.helpers import pdf_text

RATERS, DAY = 12, date(2026, 7, 1)
DISTINCTIVE = [f"Zqx{letter}" for letter in "abcdefghijkl"]
# Words of the report itself, and in another alphabetical order.
AWKWARD = ["the", "Mark", "1", "Rater", "2", 'a "b"', "Anon 01", "pass", "Draft", "10", "of", "A"]


def eventful_marks(raters, tag):
    """With a lenient, an uneven, a failing and a stopped rater, and a slip."""
    rng, rows = np.random.default_rng(3), []
    for n, true in enumerate(rng.normal(55, 12, 1200)):
        first, day, is_other = n % RATERS, 1 + n // 240, rng.random() < 0.4
        second = (first + rng.integers(1, RATERS)) % RATERS
        for rater, role in (first, "operational"), (second, "check"):
            bias = 6 * (rater == 0) - 9 * (rater == 1 and is_other) - 9 * (rater == 2 and day > 3)
            score = round(true + bias + rng.normal(0, 2.5))
            score = 6 if (n, role) == (5, "operational") else score
            about = f"{tag}centre{n % 7}", f"{tag}name{n}", f"{tag}{is_other}", f"{tag}{rater % 2}"
            rows.append((f"{tag}{n:04}", raters[rater], score, role, f"2026-06-0{day}", *about))
    columns = "examinee rater score role date centre Name Language panel"
    return pd.DataFrame(rows, columns=columns.split())


def eventful(raters, tag, folder):
    """As a draft, and approved. Every piece of free text has the `tag` in it."""
    eventful_marks(raters, tag).to_csv(path := folder / f"{tag}marks.csv", index=False)
    exam = {
        "items": {"essay": {"max": 100}},
        "grades": {"labels": ["fail", "pass"], "cuts": [50]},
        "groups": ["Language"],
        "pooled_raters": [raters[11]],
        "stopped": [{"rater": raters[3], "from": date(2026, 6, 5), "reason": f"{tag} was ill"}],
    }
    draft = raterboard.analyse(path, exam, "joint").analysis
    exam["policy"] = {"scheme": "joint", "reason": f"{raters[0]} and {tag} were lenient"}
    decided = raterboard.analyse(path, exam, "joint").analysis
    decisions = Decisions(
        overrides=(Override(f"{tag}0007", "fail", "pass", f"{tag} appealed", DAY),),
        second_signature=SecondSignature(f"{tag} deputy", DAY, f"{tag} looks right", ""),
        title=Title(f"{tag} sitting", tag, tag),
        history=tuple(Event(kind, f"{tag} did it", f"{tag} clerk") for kind in get_args(EventKind)),
    )
    final = final_grades(decided.grader, decided.fit.outcomes, decided.exam.policy, decisions)
    decided = replace(decided, final=final, decisions=decisions)
    return draft, replace(decided, decisions=approved(decided, f"{tag} chair", DAY).decisions)


@pytest.fixture(scope="module")
def distinctive(tmp_path_factory):
    return eventful(DISTINCTIVE, "Zqx", tmp_path_factory.mktemp("marks"))


def test_no_name_is_anywhere_in_either_file(distinctive):
    analysis = distinctive[1]
    named = pdf_text(report_pdf(analysis))
    for kind in "Probable slips", "Open alerts", "Stopped raters", "Uneven treatment":
        assert kind in named
    for words in "Zqxa", "Zqxcentre", "Zqxname", "ZqxTrue", "Zqxmarks.csv", "Zqx appealed":
        assert words in named

    pdf = report_pdf(analysis, anonymise=True)
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    seen = [pdf_text(pdf), str(reader.metadata), str(reader.outline), pdf.decode("latin-1")[-4000:]]
    with zipfile.ZipFile(io.BytesIO(report_docx(analysis, anonymise=True))) as parts:
        seen += [parts.read(n).decode() for n in parts.namelist() if not n.endswith(".png")]
    assert "Anon 01" in seen[0]
    assert not [text for text in seen if "zqx" in text.lower()]


def content(analysis):
    """All that either file is made from, less the digests."""
    outline = report_outline(analysis, anonymise=True)
    text = repr([outline.about, outline.pages, outline.blocks])
    text = re.sub(r"[0-9a-f]{64}|([0-9A-F]{4} ){7}[0-9A-F]{4}", "", text)
    return re.sub(r"-?\d+\.\d{5,}(e-\d+)?", lambda n: f"{float(n[0]):z.3f}", text).split("'kind'")


def test_no_word_order_or_position_depends_on_a_name(distinctive, tmp_path):
    for one, other in zip(distinctive, eventful(AWKWARD, "Mark", tmp_path), strict=True):
        assert content(one) == content(other)


def test_an_item_that_is_named_after_its_file_is_numbered(tmp_path):
    for name in "Zqxa", "Zqxb":
        (tmp_path / f"{name}.csv").write_text("examinee,rater,score\na,P,3\nb,Q,5\nc,P,4\n")
    analysis = raterboard.analyse(sorted(tmp_path.iterdir()), {"sheets_are": "items"}).analysis
    assert [item.name for item in analysis.sitting.items] == ["Zqxa", "Zqxb"]
    text = "".join(content(analysis))
    assert "Item 2" in text
    assert "Zqx" not in text
