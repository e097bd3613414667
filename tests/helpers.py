"""Short ways to write a sitting, and to read a result."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest

import raterboard
from raterboard.export.bundle import report_files
from raterboard.export.contents import as_bytes

ROOT = Path(__file__).resolve().parent.parent
OUTSIDE = ROOT.parent / "shared"
needs_outside_data = pytest.mark.skipif(not OUTSIDE.is_dir(), reason="no outside data here")
OUT_OF_TEN = {"items": {"essay": {"max": 10}}}


def frame(rows, columns="examinee rater score"):
    """A data frame from rows such as "a P 7; a Q 6"."""
    text = "\n".join([columns, *(row.strip() for row in rows.split(";"))])
    return pd.read_csv(io.StringIO(text), sep=" ", dtype=str, keep_default_na=False)


def by_rater(report, scheme, column="leniency", item=None):
    rows = report.raters[report.raters["scheme"] == scheme]
    if item is not None:
        rows = rows[rows["item"] == item]
    return rows.set_index("rater")[column]


def by_examinee(table, column):
    return table.set_index("examinee")[column]


def refusal(marks, exam=None, **options):
    with pytest.raises(raterboard.InputError) as caught:
        raterboard.analyse(marks, exam, **options)
    return str(caught.value)


def problems_of(marks, exam=None):
    with pytest.raises(raterboard.InputError) as caught:
        raterboard.analyse(marks, exam, "additive")
    return caught.value.problems


def as_marked(report):
    """Each examinee's composite; None for one who has none."""
    composites = by_examinee(report.grades, "operational_composite")
    return {who: None if pd.isna(value) else value for who, value in composites.items()}


def finding_texts(report, code):
    return " ".join(f["text"] for f in report.summary["findings"] if f["code"] == code)


def finding_codes(report):
    return {finding["code"] for finding in report.summary["findings"]}


def random_ratings(rng, essays=60, raters=7, most=3):
    """Whole marks out of ten, with one to `most` raters an essay."""
    leniency = rng.normal(0, 0.7, raters)
    rows = [
        (
            f"e{essay}",
            f"r{rater}",
            float(np.clip(round(true + leniency[rater] + rng.normal()), 0, 10)),
        )
        for essay, true in enumerate(rng.normal(5, 2.5, essays))
        for rater in rng.choice(raters, rng.integers(1, most + 1), replace=False)
    ]
    return pd.DataFrame(rows, columns=["examinee", "rater", "score"])


def long_form(essay, rater, score):
    return pd.DataFrame({"examinee": essay, "rater": rater, "score": score})


def pdf_pages(pdf):
    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def pdf_text(pdf):
    return " ".join(pdf_pages(pdf))


def exported(report, formats=("csv",), remarks=None):
    files = report_files(report.analysis, formats, remarks)
    return {name: as_bytes(contents) for name, contents in files.items()}
