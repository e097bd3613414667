"""Uploads that a sitting meets: which replace an older file, and which seem another exam's."""

import numpy as np
import pandas as pd
import pytest

from raterboard.core.findings import InputError
from raterboard.intake.exam_file import parse_exam
from raterboard.intake.files import File
from raterboard.intake.opening import open_input
from raterboard.intake.steps import Intake
from raterboard.storage.kinship import kinship

RATERS = ["Ng", "Okafor", "Patel", "Quinn"]
OUT_OF_40 = {"items": {"essay": {"max": 40}}}
TWO_ESSAYS = {"items": {"essay": {"max": 40}, "report": {"max": 100}}}


def cohort(seed=0, first=0, size=120, raters=RATERS, top=40, day="2026-06-01"):
    """Simulated marks, one for each examinee."""
    rng, n = np.random.default_rng(seed), np.arange(size)
    return pd.DataFrame(
        {
            "examinee": [f"C{number:04}" for number in first + n],
            "item": "essay",
            "rater": np.take(raters, n % len(raters)),
            "score": np.clip(rng.normal(0.58, 0.16, size) * top, 0, top).round().astype(int),
            "date": pd.Timestamp(day) + pd.to_timedelta(n * 5 // size, "D"),
        }
    )


def names(seed):
    letters = np.random.default_rng(seed).choice(list("abcdefghilmnoprstu"), (120, 2, 6))
    return [" ".join("".join(word).title() for word in name) for name in letters]


def near(marks):
    noise = np.random.default_rng(9).integers(-3, 4, len(marks))
    return marks.assign(score=np.clip(marks["score"] + noise, 0, 40))


def titled(title, marks):
    return f"{title}\n\n{marks.to_csv(index=False)}"


ALL, LATE = cohort(), cohort(1, 500, 20)
CORRECTED = ALL.assign(score=ALL["score"].mask(ALL.index < 6, 1))
ENTRIES = ALL[["examinee"]].assign(Name=names(0), centre=np.resize(["North", "South"], 120))
OBJECTIVE = ALL[["examinee"]].assign(objective=cohort(5)["score"])
SHEET = near(ALL[:10]).assign(rater="Zhou", role="remark").drop(columns="date")
LETTERS = ALL.assign(score=np.take(list("EDCBA"), ALL["score"] // 9))
STRANGERS = cohort(2, 1000, raters=["Abe", "Bell"])
TYPO = ALL.astype({"score": str}).assign(score=lambda t: t["score"].mask(t.index == 3, "2o"))

# The sitting's files, the upload, the files that it replaces, words of the doubt, and settings.
SITUATIONS = {
    "a daily export": ([ALL[:70]], CORRECTED, [0], ""),
    "the same file again": ([ALL], ALL, [0], ""),
    "an export with some withdrawn": ([ALL], ALL.drop(range(10)), [0], ""),
    "a cumulative export": ([ALL[:40], ALL[40:80], SHEET], ALL, [0, 1], ""),
    "an export in other spellings": ([ALL], ALL.assign(rater=ALL["rater"].str.upper()), [0], ""),
    "an export with a faulty cell": ([ALL[:70]], TYPO, [0], ""),
    "a mended export": ([TYPO], ALL, [0], ""),
    "an export in letters": ([LETTERS[:70]], LETTERS, [0], "", {}),
    "an export that adds resits": (
        [ALL],
        pd.concat([ALL.assign(attempt=1), near(ALL[:9]).assign(attempt=2)]),
        [0],
        "",
        OUT_OF_40 | {"columns": {"attempt": "attempt"}},
    ),
    "yesterday's export": ([ALL], ALL[:90], [], ""),
    "a late batch": ([ALL], LATE.assign(date="2026-06-20"), [], ""),
    "a few corrections": ([ALL], CORRECTED[:6], [], ""),
    "a second marker": ([ALL], near(ALL).assign(rater="Zhou"), [], ""),
    "a worksheet": ([ALL], SHEET, [], ""),
    "a worksheet sent again": ([ALL, SHEET], SHEET.replace({"score": {23: 24}}), [1], ""),
    "re-marks of every script": ([ALL], ALL.assign(role="remark", date="2026-10-01"), [], ""),
    "resits": (
        [ALL],
        near(ALL[:80]).assign(attempt="Resit", date="2026-11-01"),
        [],
        "",
        OUT_OF_40 | {"columns": {"attempt": "attempt"}},
    ),
    "a further essay": (
        [ALL],
        cohort(3, raters=["Abe", "Bell"], top=100, day="2026-11-01").assign(item="report"),
        [],
        "",
        TWO_ESSAYS,
    ),
    "an optional essay": ([ALL], STRANGERS.assign(item="report"), [], "", TWO_ESSAYS),
    "a list of entries": ([ALL], ENTRIES, [], ""),
    "a newer list of entries": ([ALL, ENTRIES[:100]], ENTRIES, [1], ""),
    "marks after the entries": ([ENTRIES], ALL, [], ""),
    "objective scores": ([ALL, ENTRIES], OBJECTIVE, [], ""),
    "newer objective scores": ([ALL, OBJECTIVE[:100]], OBJECTIVE, [1], ""),
    "names the other way round": (
        [ALL, ENTRIES],
        near(ALL).assign(rater="Zhou", Name=[", ".join(n.split()[::-1]) for n in names(0)]),
        [],
        "",
    ),
    "another day in the title": (
        [titled("History 2026/27 exported 20/12/2026", ALL)],
        titled("History 2026/27 exported 04/01/2027", LATE),
        [],
        "",
    ),
    "a first file": ([], ALL, [], ""),
    "no table of marks": ([ALL], "Minutes,of\nthe,board\n", [], ""),
    "strangers": ([ALL], STRANGERS, [], "no examinee and no rater"),
    "another exam's entries": ([ALL], STRANGERS[["examinee"]].assign(centre="X"), [], "lists none"),
    "other items": ([ALL], LATE.assign(item="oral"), [], 'only for item "oral"'),
    "beyond the scale": ([ALL], cohort(1, 500, top=100), [], "outside the scale of 0 to 40"),
    "a longer scale": ([ALL], cohort(1, 500, top=200), [], "has scores up to", {}),
    "a shorter scale": ([ALL], cohort(1, 500, top=6), [], "has scores up to 6"),
    "a year later": ([ALL], cohort(1, 500, day="2027-06-01"), [], "12 months after"),
    "next year's numbering": ([ALL], cohort(7), [], "other scores for most"),
    "that on a short scale": ([cohort(top=2)], cohort(7, top=2), [], "other scores for most"),
    "that with other raters": (
        [cohort(size=400)],
        cohort(7, size=400, raters=["Abe", "Bell"]),
        [],
        "no relation",
    ),
    "another module": ([ALL.assign(Module="HI101")], LATE.assign(Module="HI205"), [], "HI205"),
    "another year": ([ALL.assign(Year="2025/26")], LATE.assign(Year="2026/27"), [], "2026/27"),
    "another subject in the title": (
        [titled("History Paper 1", ALL)],
        titled("Chemistry Paper 1", LATE),
        [],
        "Chemistry",
    ),
    "other people": ([ALL.assign(Name=names(0))], ENTRIES.assign(Name=names(1)), [], "other names"),
}


def opened(name, marks):
    text = marks if isinstance(marks, str) else marks.to_csv(index=False)
    return open_input(File(name, text.encode()))


@pytest.mark.parametrize("situation", SITUATIONS)
def test_an_upload(situation):
    held, upload, replaced, doubt, *settings = SITUATIONS[situation]
    exam = parse_exam(settings[0] if settings else OUT_OF_40)
    present = [opened(f"held {n}.csv", marks) for n, marks in enumerate(held)]
    new = opened("upload.csv", upload)
    found = kinship([new], present, exam, None)
    older = tuple(present[n].checksums[0] for n in replaced)
    assert found.replaces == ({new.checksums[0]: older} if older else {})
    assert doubt in " ".join(found.doubts) if doubt else found.doubts == ()
    try:
        marks = Intake(present).marks(exam)
    except InputError:  # the sitting has no usable marks yet
        return
    assert kinship([new], present, exam, marks) == found


def test_a_new_raters_file_is_vouched_for_by_the_entries_that_come_with_it():
    entries = pd.concat([ALL, STRANGERS])[["examinee"]].assign(centre="North")
    new = [opened("entries.csv", entries), opened("abe.csv", STRANGERS)]
    assert kinship(new, [opened("held.csv", ALL)], parse_exam(OUT_OF_40), None).doubts == ()
