import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from pyarrow import parquet
from python_calamine import CalamineWorkbook

import raterboard
from raterboard.core.exam import Exam
from raterboard.core.findings import refuse
from raterboard.core.item import Role
from raterboard.export.template import template
from raterboard.intake import limits
from raterboard.intake.dates import read_dates
from raterboard.intake.exam_file import exam_settings, with_settings
from raterboard.intake.files import File
from raterboard.intake.files.text import decode
from raterboard.intake.opening import open_input
from raterboard.intake.steps import Intake, with_layout
from raterboard.simulate.samples import SAMPLES, SEED, sample_files
from tests.helpers import as_marked, frame
from tests.intake.saving import as_workbook, listing, read, saved_at_random


def text(content, name="marks.csv"):
    return File(name, content.replace(" | ", "\n").encode())


def book(**sheets):
    rows = {
        name.replace("_", " "): [row.split(",") for row in s.split(" | ")]
        for name, s in sheets.items()
    }
    return File("marks.xlsx", as_workbook(rows, "xlsx"))


def marks_of(files, exam=None):
    return Intake([open_input(each) for each in files]).marks(exam or Exam())


def question(files, exam=None):
    with pytest.raises(raterboard.InputError) as caught:
        marks_of(files, exam)
    return caught.value.problems[0]


def answered(files, label):
    """The marks once the first question has been given the answer with these words."""
    answer = next(answer for answer in question(files).answers if label in answer.label)
    return marks_of(files, with_settings(Exam(), answer.settings))


@pytest.mark.parametrize("seed", range(150))
def test_a_sitting_reads_back_the_same_however_it_was_saved(seed):
    file, ratings = saved_at_random(seed)
    assert read([file]) == ratings
    if seed % 5 == 0:  # and so it does under the mapping that is saved for next time
        saved = with_layout(Exam(), Intake([open_input(file)]).layouts(Exam()))
        assert read([file], exam_settings(saved)) == ratings


@pytest.mark.parametrize("name", ["department", "national"])
def test_the_jobs_samples_read_back_from_their_own_layouts(name):
    files = [File(*entry) for entry in sample_files(name).items()]
    plain = SAMPLES[name].ratings(SEED)
    assert read(files) == listing(plain if "item" in plain else plain.assign(item="essay"))


TWO_ITEMS = [("a", "Q1", "P", 1), ("a", "Q1", "R", 3), ("a", "Q2", "P", 2), ("a", "Q2", "R", 4)]


@pytest.mark.parametrize(
    "content",
    [
        "Candidate,Q1,,Q2, | ,P,R,P,R | a,1,3,2,4",
        "Candidate,P,,R, | ,Q1,Q2,Q1,Q2 | a,1,2,3,4",
        "Candidate,Marker 1,,,Marker 2,, | ,Name,Q1,Q2,Name,Q1,Q2 | a,P,1,2,R,3,4",
        "ID,Q1 marker 1,Q1 mark 1,Q1 marker 2,Q1 mark 2,Q2 marker 1,Q2 mark 1,Q2 marker 2,Q2 mark 2"
        " | a,P,1,R,3,P,2,R,4",
        "Student,Marker,Q1 (out of 5),Q2 /10,Total,Age,Comments | a,P,1,2,3,17,ok | a,R,3,4,7,17,",
    ],
)
def test_items_and_raters_in_one_header(content):
    assert read([text(content)]) == TWO_ITEMS


def test_ids_merged_over_rows_belong_to_each():
    sheet = (workbook := openpyxl.Workbook()).active
    for row in (["Candidate", "Marker", "Mark"], ["a", "P", 1], [None, "Q", 2]):
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    workbook.save(out := io.BytesIO())
    assert read([File("m.xlsx", out.getvalue())]) == [
        ("a", "essay", "P", 1),
        ("a", "essay", "Q", 2),
    ]


def test_a_summary_sheet_is_not_taken_for_a_rater():
    file = book(
        Ng="Student,Mark | a,1", Bo="Student,Mark | a,3", Summary="Student,Mark,Grade | a,2,B"
    )
    assert read([file]) == [("a", "essay", "Bo", 3), ("a", "essay", "Ng", 1)]
    assert marks_of([file]).details["grade"].tolist() == ["B"]


SIDES = "Student,Marker 1,Mark 1,Marker 2,Mark 2"


@pytest.mark.parametrize(
    ("files", "label", "expected"),
    [
        ([text("Matrikel,Marker,Mark | a,P,1")], "Matrikel", [("a", "essay", "P", 1)]),
        ([text("Student,Korrektor,Mark | a,P,1")], "Korrektor", [("a", "essay", "P", 1)]),
        ([text("Student,Mark | a,1", "Ng.csv")], "file's name", [("a", "essay", "Ng", 1)]),
        (
            [text("Student,Ng,Bo | a,1,2")],
            "one rater's",
            [("a", "essay", "Bo", 2), ("a", "essay", "Ng", 1)],
        ),
        (
            [book(History="Student,Marker,Mark | a,P,1", Latin="Student,Marker,Mark | a,Q,2")],
            "is an item",
            [("a", "History", "P", 1), ("a", "Latin", "Q", 2)],
        ),
        (
            [text("Student,Poem marker,Poem mark,Play marker,Play mark | a,P,1,Q,2")],
            "Different items",
            [("a", "Play", "Q", 2), ("a", "Poem", "P", 1)],
        ),
        (
            [text(f"{SIDES},Final mark | a,P,1,Q,2,5")],
            "agreed",
            [("a", "essay", "", 5), ("a", "essay", "P", 1), ("a", "essay", "Q", 2)],
        ),
    ],
)
def test_an_ambiguous_file_gets_a_question_whose_answer_settles_it(files, label, expected):
    assert listing(answered(files, label).ratings) == expected


PANEL = "1,40,42,,{} | 2,,55,58,{} | 3,61,,66,{} | 4,70,73,,{} | 5,,48,45,{}"


@pytest.mark.parametrize("name", ["Max", "SD", "Sarah Day", "Mark Evans", "Mark"])
def test_a_rater_whose_name_is_also_a_word(name):
    marks = marks_of([text(f"Candidate,Ng,Bo,{name} | " + PANEL.replace(",{}", ""))])
    assert (len(marks.ratings), set(marks.raters)) == (10, {"Ng", "Bo", name})


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Max", [42, 58, 66, 73, 48]),
        ("Moyenne", [41, 56.5, 63.5, 71.5, 46.5]),
    ],
)
def test_a_column_beside_the_raters_that_is_no_rater(heading, cells):
    assert marks_of([text(f"Candidate,Ng,Bo,Al,{heading} | " + PANEL.format(*cells))]).raters == [
        "Al",
        "Bo",
        "Ng",
    ]


@pytest.mark.parametrize("heading", ["Abzug", "Late penalty"])
def test_a_column_unlike_the_other_raters_is_asked_about(heading):
    files = [text(f"Candidate,Ng,Bo,Al,{heading} | " + PANEL.format(5, "", "", 5, ""))]
    assert answered(files, "leave it out").raters == ["Al", "Bo", "Ng"]


@pytest.mark.parametrize(
    "foot",
    ["Highest,70,73,66", "St Dev,1,2,3", " | Anything at all,3,4,3", "Mean,1,2,3 | Max,1,2,3",
     ",57,54.5,56.33", "Signed: AB,,Date: today,"],
)  # fmt: skip
def test_the_foot_of_a_list_holds_no_examinee(foot):
    marks = marks_of([text(f"Candidate,Ng,Bo,Al | {PANEL.replace(',{}', '')} | {foot}")])
    assert (list(marks.details.index), marks.problems) == (list("12345"), ())


LETTERS = {"letters": {"A": 3, "B": 2, "Gut": 2, "1: Weak": 1, "3: Good": 3}}


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        ("Jo Kay,P,A, | Al Ng,Q,B,Structure: weak", [3, 2]),
        ("Jo Kay,P,Gut, | Al Ng,Q,Gut,* late", [2, 2]),
        ("Jo Kay,P,1: Weak, | Al Ng,Q,3: Good,", [1, 3]),
        ("XYZ,P,A, | s1,Q,B, | s2,P,B, | s3,P,B,", [3, 2, 2, 2]),
    ],
)
@pytest.mark.parametrize("foot", ["", " | Signed: AB,,Date: today,", " | Top grade:,,A,"])
def test_a_row_with_a_letter_is_no_note_and_no_header(rows, scores, foot):
    files = [text(f"Student,Marker,Mark,Comments | {rows}{foot}")]
    assert marks_of(files, with_settings(Exam(), LETTERS)).ratings["score"].tolist() == scores


def test_an_absence_with_its_reason_is_no_note():
    content = "Student,Marker,Mark,Comments | Jo Kay,P,5, | Bo Li,P,abs,Reason: ill"
    (tally,) = marks_of([text(content)]).tallies
    assert (tally.absent, tally.set_aside) == (1, {})


def test_a_last_mark_that_happens_to_be_the_mean_counts():
    files = [text("Student,Marker,Mark | a,P,3 | ,Q,5 | b,P,4 | ,Q,2 | c,P,6 | ,Q,4")]
    assert read(files, {"fill_down": True})[-2:] == [("c", "essay", "P", 6), ("c", "essay", "Q", 4)]


@pytest.mark.parametrize("none", ["", "-", "NA", "N/A"])
def test_no_mark_means_the_same_however_it_is_typed(none):
    panel = "Student,Ng,Bo,Al | a,1,2,? | b,?,3,4 | c,5,?,6"
    assert marks_of([text(panel.replace("?", none))]).raters == ["Al", "Bo", "Ng"]
    third = f"{SIDES},Marker 3,Mark 3 | a,P,1,Q,2,?,? | b,P,4,Q,9,R,6 | c,P,4,Q,5,?,?"
    marks = answered([text(third.replace("?", none))], "replaces")
    assert listing(marks.ratings[marks.ratings["role"] == Role.FINAL]) == [("b", "essay", "R", 6)]


def test_examinees_whose_names_are_also_words():
    content = "Student,Ng,Bo,Al | Sum Wong,1,2, | Jo Kay,,3,4 | Max,5,,6"
    assert len(marks_of([text(content)]).details) == 3


@pytest.mark.parametrize(
    "content",
    [
        "Student,ID,Marker,Mark | Jo,1,P,62 | Al,2,P,50",
        "Reg. No.,Marker initials,Mark | 1,P,62% | 2,P,50%",
        "Roll no,Marker,Mark | 1,P,62/100 | 2,ditto,50/100",
        "Marker:,P | Candidate,Mark | 1,62 | 2,50",
        "Candidate,Role,Marker,Mark | 1,First marker,P,62 | 2,Supervisor,P,50",
    ],
)
def test_ways_of_typing_a_list(content):
    assert read([text(content)]) == [("1", "essay", "P", 62), ("2", "essay", "P", 50)]


def test_an_id_typed_once_for_two_rows_can_be_filled_down():
    files = [text("Candidate,Marker,Mark | a,P,1 | ,Q,2")]
    exam = with_settings(Exam(), marks_of(files).problems[0].answers[0].settings)
    assert marks_of(files, exam).ratings["examinee"].tolist() == ["a", "a"]


def test_roles_are_known_by_their_words_under_any_heading():
    marks = marks_of([text("Candidate,Script type,Marker,Mark | a,Live,P,1 | s,Seed,P,2")])
    assert marks.details["graded"].tolist() == [True, False]


def test_a_column_that_parts_an_examinees_rows_is_asked_about():
    rows = " | ".join(f"{n},Poem,{'PQ'[n % 2]},1 | {n},Play,{'QP'[n % 2]},2" for n in range(4))
    assert answered([text(f"Candidate,Genre,Marker,Mark | {rows}")], "Different").items == [
        "Play",
        "Poem",
    ]


def test_a_moderators_occasional_mark_is_asked_about():
    files = [text(f"{SIDES},Moderator,Moderated mark | a,P,1,Q,2,, | b,P,4,Q,9,R,6")]
    marks = answered(files, "replaces")
    assert (marks.items, marks.ratings["role"].tolist()) == (["essay"], [0, 0, 0, 0, Role.FINAL])


def test_numbers_with_no_heading_are_not_passed_over():
    assert "no heading" in question([text("Candidate,Marker,Mark, | a,P,1,5 | b,P,2,6")]).cause


def test_first_and_second_marker_are_posts_and_not_people():
    assert "Who gave them?" in question([text("Student,First marker,Second marker | a,1,2")]).remedy


def test_a_final_column_that_is_only_the_average_is_no_rating():
    marks = marks_of([text(f"{SIDES},Final mark | a,P,1,Q,2,1.5 | b,P,4,Q,6,5 | c,P,3,Q,7,5")])
    assert len(marks.ratings) == 6


def test_a_final_column_that_rounds_the_average_may_be_a_decision():
    files = [text(f"{SIDES},Final mark | a,P,39,Q,40,40 | b,P,44,Q,46,45 | c,P,53,Q,57,55")]
    assert "agreed" in question(files).answers[0].label


def test_next_years_new_rater_column_is_read_under_this_years_mapping():
    this_year = [text("Student,Ng,Bo,Al | a,1,2, | b,,3,4")]
    saved = with_layout(Exam(), Intake([open_input(each) for each in this_year]).layouts(Exam()))
    assert marks_of([text("Student,Ng,Bo,Cy | a,1,2,3")], saved).raters == ["Bo", "Cy", "Ng"]


def test_ids_that_repeat_across_centres_can_be_told_apart():
    files = [text("Centre,Candidate,Marker,Mark | X,1,P,3 | Y,1,Q,4")]
    answer = marks_of(files).problems[0].answers[0]
    marks = marks_of(files, with_settings(Exam(), answer.settings))
    assert (marks.problems, list(marks.details.index)) == ((), ["X / 1", "Y / 1"])


def test_every_row_is_accounted_for():
    content = "June | Student,Marker,Mark | a,P,0 | b,P, | c,P,abs | Student,Marker,Mark | Mean,,0"
    (tally,) = marks_of([text(content)]).tallies
    assert (tally.rows, tally.ratings, tally.blank, tally.absent) == (6, 1, 1, 1)
    assert sorted(row for rows in tally.set_aside.values() for row in rows) == [1, 6, 7]


@pytest.mark.parametrize(
    ("names", "alike"),
    [
        (["Smith", "Smyth"], True),
        (["Müller", "Muller"], True),
        (["O'Brien", "OBrien"], True),
        (["Jo Kay", "Kay Jo"], True),
        (["07", "7"], True),
        (["Rater 1", "Rater 2"], False),
        (["Rater A", "Rater B"], False),
    ],
)
def test_near_misses_are_pointed_out_and_not_merged(names, alike):
    marks = marks_of([pd.DataFrame({"examinee": "a", "rater": names, "score": 1})])
    assert len(marks.raters) == 2
    assert any(finding.code == "rater-names-alike" for finding in marks.findings) == alike


def test_an_old_code_page_is_named():
    marks = marks_of([File("m.csv", "examinee;rater;score\na;Müller;1\n".encode("cp1252"))])
    assert '"Müller"' in next(f.text for f in marks.findings if f.code == "encoding-assumed")


def test_one_bad_byte_does_not_make_utf_8_an_old_code_page():
    rows = "".join(f"{n};Müller;1\n" for n in range(9))
    data = f"examinee;rater;score\n{rows}".encode() + b"x\xe9;Ng;2\n"
    assert question([File("m.csv", data)]).cause == "The text is damaged at byte 130."


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Иванова Петров Сидоров", "cp1251"),
        ("王小明 李联通 张伟", "gb18030"),
        ("山田さくら 佐藤", "cp932"),
    ],
)
def test_an_old_code_page_is_not_taken_for_damaged_utf_8(names, encoding):
    rows = "".join(f"{n},{name},1\n" for n in range(30) for name in names.split())
    marks = marks_of([File("m.csv", f"examinee,rater,score\n{rows}".encode(encoding))])
    assert set(marks.raters) == set(names.split())


@pytest.mark.parametrize(
    "typed",
    ["2026-06-13", "13/06/2026", "6/13/26", "13.6.2026", "13 June 2026", "13-Jun-26", "20260613",
     "Sat, 13th Jun 2026", "June 13, 2026", "2026/06/13", "46186", "2026-06-13T00:00:00Z"],
)  # fmt: skip
def test_dates_as_boards_write_them(typed):
    day = (pd.Timestamp("2026-06-13") - pd.Timestamp(0)).days
    assert read_dates(pd.Series([typed]), None).days.tolist() == [day]


def test_an_evening_keeps_its_own_date_and_two_zones_their_true_order():
    times = ["2026-06-05T23:30-05:00", "2026-06-05 09:00:00-0500", "2026-06-05T15:00:00Z"]
    days = read_dates(pd.Series([*times, "2026-06-05"]), None).days
    assert ((days[:3] - days[3]) * 24).tolist() == pytest.approx([23.5, 9, 10])


def test_a_date_is_ambiguous_unless_another_or_the_settings_show_the_order():
    assert read_dates(pd.Series(["01/02/2026"]), None).ambiguous.all()
    shown = read_dates(pd.Series(["01/02/2026", "13/02/2026 6:00 pm"]), None).days
    assert shown[1] - shown[0] == 12.75
    assert read_dates(pd.Series(["01/02/2026"]), "month first").days[0] == shown[0] - 30
    assert read_dates(pd.Series(["31/02/2026", "soon"]), None).unreadable.all()


def test_the_template_is_read_once_filled_in():
    workbook = openpyxl.load_workbook(io.BytesIO(template()))
    workbook["Marks"].append(["007", None, "Ng", 6])
    workbook.save(out := io.BytesIO())
    assert read([File("marks.xlsx", out.getvalue())]) == [("007", "essay", "Ng", 6)]


def spreadsheet(fill):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["examinee", "rater", "score"])
        sheet.write_row(1, 0, ["a", "P", 1])
        fill(workbook, sheet)
    return out.getvalue()


@pytest.mark.parametrize(("row", "column"), [(1_048_575, 16_383), (1_000_000, 80)])
def test_a_stray_cell_far_away_is_refused_but_formatting_there_is_not(row, column):
    stray = spreadsheet(lambda _, sheet: sheet.write(row, column, "x"))
    assert "stray cell" in question([File("m.xlsx", stray)]).remedy
    bold = spreadsheet(
        lambda b, sheet: sheet.write_blank(row, column, None, b.add_format({"bold": 1}))
    )
    assert len(read([File("m.xlsx", bold)])) == 1


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    out = io.BytesIO(spreadsheet(lambda *_: None))
    with zipfile.ZipFile(out, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 3_000_000)
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)
    assert "once unpacked" in question([File("m.xlsx", out.getvalue())]).cause


def damaged(file, rng):
    """Some bytes changed, cut out, repeated or cut off; in a zip, within one of its parts."""
    if file.data.startswith(b"PK") and rng.random() < 0.8:
        with (
            zipfile.ZipFile(io.BytesIO(file.data)) as old,
            zipfile.ZipFile(out := io.BytesIO(), "w") as new,
        ):
            target = rng.choice([name for name in old.namelist() if name.endswith(".xml")])
            for name in old.namelist():
                part = File(name, old.read(name))
                new.writestr(name, (damaged(part, rng) if name == target else part).data)
        return File(file.name, out.getvalue())
    data = bytearray(file.data)
    for _ in range(rng.integers(1, 6)):
        at, span = rng.integers(len(data) + 1), rng.integers(1, 40)
        swaps = [
            rng.bytes(1),
            rng.choice(list(b',;"\n9-. '), 2).astype("u1").tobytes(),
            b"",
            data[at : at + span] * 2,
        ]
        choice = rng.integers(len(swaps))
        data[at : at + (1, 1, span, span)[choice]] = swaps[choice]
    return File(file.name, bytes(data[: len(data) // 2] if rng.random() < 0.1 else data))


def rows_in(file, sound):
    """Each sheet's rows, as (column, cell) for the filled cells, with no layout worked out."""
    if file.name.endswith(".csv"):
        lines = re.split(r"\r\n|\r|\n", file.data.decode(decode(sound)[1], errors="replace"))
        sheets = {"marks": [re.split(r"[,;\t|]", line) for line in lines]}
    elif file.name.endswith(".parquet"):
        table = parquet.read_table(io.BytesIO(file.data))
        sheets = {"marks": [table.column_names, *(row.values() for row in table.to_pylist())]}
    else:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in book.sheet_names
        }
    return {
        name: [[(n, cell) for n, cell in enumerate(row) if cell not in ("", None)] for row in rows]
        for name, rows in sheets.items()
    }


def extent_of_damage(marks, before, after):
    """The sound file's ratings whose row and header are spared, and the cells in the other rows."""
    spared, whole_rows = set(), {}
    for number, layout in enumerate(marks.places.layouts):
        name, top = layout.table.grid.name, layout.table.body.index[0] - 1
        old, new = before[name], after.get(name, [])
        if old[:top] == new[:top]:
            own = marks.ratings[marks.ratings["table"] == number]
            spared |= set(listing(own[[old[row - 1] in new for row in own["row"]]]))
            whole_rows[name] = old
    marred = [row for name in after for row in after[name] if row not in whole_rows.get(name, [])]
    return spared, sum(map(len, marred))


@pytest.mark.parametrize("first", range(0, 40, 10))
def test_a_damaged_file_is_refused_in_words_or_its_whole_rows_are_read_as_before(first):
    compared = 0
    for seed in range(first, first + 10):
        (sound, ratings), rng = saved_at_random(seed), np.random.default_rng(seed)
        original, before = marks_of([sound]), rows_in(sound, sound)
        assert listing(original.ratings) == ratings
        for _ in range(8):
            file = damaged(sound, rng)
            try:
                marks = marks_of([file])
                refuse(marks.problems)
            except raterboard.InputError as error:
                assert all(problem.cause and problem.remedy for problem in error.problems)
                continue
            spared, marred_cells = extent_of_damage(original, before, rows_in(file, sound))
            found = set(listing(marks.ratings))
            assert found, seed
            assert spared <= found, seed
            assert len(found - spared) <= marred_cells, seed
            compared += bool(spared)
    assert compared >= 5  # or refusing every file would pass


def test_a_first_name_like_a_statistic_is_an_examinees_if_a_last_name_follows():
    rows = ["Ann Lee 5 6", "Sum Wong 7 8", "Bo Ng 4 4", "Cy Ro 9 7", "Average _ 6.25 6.25"]
    marks = frame("; ".join(rows), "Forename Surname Kim Pat").replace("_", "")
    report = raterboard.analyse(marks, {"headings_are": "raters"}, "additive")
    assert sorted(as_marked(report).values()) == [4, 5.5, 7.5, 8]
