"""What spreadsheets do to files and cells."""

import datetime
import io
import re
import time
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

import raterboard
from raterboard.core.exam import Exam
from raterboard.core.findings import refuse
from raterboard.intake.files import File, grids_of, xlsx_markup
from raterboard.intake.files.separators import separator_of
from raterboard.intake.opening import open_input
from raterboard.intake.steps import Intake
from tests.helpers import OUTSIDE, needs_outside_data, refusal
from tests.intake.saving import as_workbook, listing

HEADER = ["Student", "Marker", "Mark"]
ROWS = [HEADER, ["a", "Müller", 62], ["a", "Ng", 55], ["b", "Ng", 48]]
RATINGS = [("a", "essay", "Müller", 62), ("a", "essay", "Ng", 55), ("b", "essay", "Ng", 48)]
CELLS = OUTSIDE / "inputs" / "cells"


def csv(rows, separator=",", encoding="utf-8"):
    lines = (separator.join(map(str, row)) for row in rows)
    return File("m.csv", "\n".join(lines).encode(encoding))


def xlsx(rows, hidden_rows=(), hidden_columns=()):
    """A cell is a value, or a value and its number format."""
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Marks")
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                value, code = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.write(r, c, value, book.add_format({"num_format": code}))
        for r in hidden_rows:
            sheet.set_row(r, options={"hidden": True})
        for c in hidden_columns:
            sheet.set_column(c, c, options={"hidden": True})
    return File("m.xlsx", out.getvalue())


def xls(rows, hidden_rows=(), hidden_columns=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Marks")
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            value = xlwt.Formula(value[1:]) if str(value).startswith("=") else value
            sheet.write(r, c, value, xlwt.easyxf(num_format_str=code))
    for r in hidden_rows:
        sheet.row(r).hidden = True
    for c in hidden_columns:
        sheet.col(c).hidden = True
    book.save(out := io.BytesIO())
    return File("m.xls", out.getvalue())


def ods(rows, hidden_rows=(), hidden_columns=()):
    """A cell is a value, or its XML."""

    def cell(value):
        if str(value).startswith("<"):
            return value
        if isinstance(value, str):
            return ods_cell(value, 'office:value-type="string"')
        return ods_number(value, value)

    def state(n, hidden):
        return ' table:visibility="collapse"' * (n in hidden)

    columns = "".join(f"<table:table-column{state(n, hidden_columns)}/>" for n in range(9))
    body = "".join(
        f"<table:table-row{state(n, hidden_rows)}>{''.join(map(cell, row))}</table:table-row>"
        for n, row in enumerate(rows)
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    calc = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    content = (
        f'<office:document-content {spaces} xmlns:calcext="{calc}"><office:body>'
        f'<office:spreadsheet><table:table table:name="Marks">{columns}{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    empty = File("m.ods", as_workbook({"Marks": [["x"]]}, "ods"))
    return rewritten(empty, "content.xml", lambda _: content)


def ods_cell(shown, attributes):
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


def ods_number(value, shown, kind="float", more=""):
    return ods_cell(shown, f'office:value-type="{kind}" office:value="{value}" {more}')


def rewritten(file, part, change):
    with (
        zipfile.ZipFile(io.BytesIO(file.data)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, change(data.decode()) if name == part else data)
    return File(file.name, out.getvalue())


def with_sheet(file, change):
    return rewritten(file, "xl/worksheets/sheet1.xml", change)


def marks_of(*files):
    marks = Intake([open_input(file) for file in files]).marks(Exam())
    refuse(marks.problems)
    return marks


def problem_of(*files):
    with pytest.raises(raterboard.InputError) as caught:
        marks_of(*files)
    (problem,) = caught.value.problems
    return problem


def column_of(file, position=0):
    return grids_of(file)[0].cells[position].tolist()[1:]


def findings_of(file):
    return {finding.code: finding.text for finding in open_input(file).findings}


@pytest.mark.parametrize("suffix", ["csv", "xls", "xlsx", "ods", "parquet", "dat"])
def test_the_content_chooses_the_reader(suffix):
    contents = [
        *(as_workbook({"Marks": ROWS}, kind) for kind in ("xlsx", "xls", "ods")),
        pd.DataFrame(ROWS[1:], columns=HEADER).to_parquet(),
        csv(ROWS, "\t", "utf-16").data,
        csv([["PK", *HEADER[1:]], *ROWS[1:]]).data.replace(b"PK", b"PK student"),
    ]
    for data in contents:
        assert column_of(File(f"m.{suffix}", data), 2) == ["62", "55", "48"]


@pytest.mark.parametrize(
    ("content", "cause", "remedy"),
    [
        ("<html><body><table><tr><td>a</td><td>1</td></tr>", "web page", "save it as xlsx"),
        ("\ufeff\n<TABLE border=1>\n<TR><TD>a,b", "web page", "save it as xlsx"),
        ('<?xml version="1.0"?>\n<!DOCTYPE html>\n<html>', "web page", "save it as xlsx"),
        ("MIME-Version: 1.0\n\n<html xmlns:x=3D>", "web page", "save it as xlsx"),
        ('<?xml version="1.0"?><Workbook xmlns="urn:office:spreadsheet"><Table>', "XML", "xlsx"),
        ('[{"student": "a", "mark": 1},\n{"student": "b"}]', "JSON", "CSV"),
        ("Title = T\nFacets = 3\nModels = ?,?,?,R6\nData =\n1,1,1,4", "Facets", "examinee, rater"),
        ("; a test\r\nfacets=2 ; two\r\nmodel=?,?,R\r\ndata=x.txt", "Facets", "Upload the ratings"),
    ],
)
def test_a_file_of_another_kind_is_named(content, cause, remedy):
    problem = problem_of(File("m.xls", content.encode()))
    assert cause in problem.cause
    assert remedy in problem.remedy


def test_markup_within_a_table_does_not_make_it_a_web_page():
    assert column_of(csv([["<b>Student</b>", "Note"], ["a", "<table>"]]), 1) == ["<table>"]


def test_a_zip_of_files_is_named():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("m.csv", csv(ROWS).data)
    assert "zip archive" in problem_of(File("m.xlsx", out.getvalue())).cause


@pytest.mark.parametrize("save", [xlsx, xls])
@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (7, "000", "007"),
        (12345, "000", "12345"),
        (0, "0000", "0000"),
        (7, '"S"000', "S007"),
        (7, r"\S\-000;General", "S-007"),
        (7, '"Rater "0', "Rater 7"),
        (12345, r"00\-0000", "01-2345"),
        (7, "[Blue]000_)", "007"),
        (6.5, "00", "6.5"),
        (39.6, "0", "39.6"),
        (7, "0.00", "7"),
        (1250, "#,##0", "1250"),
        (7, '0" marks"', "7"),
        ("7", "000", "7"),
        (0.55, "0%", "55"),
        (0.576, "0%", "57.6"),
        (0.07, "0.00%", "7"),
        (1, "0.0%;[Red]-0.0%", "100"),
        (55, '0"%"', "55"),
        (55, "[<=1]0%;0", "55"),
        (0.55, "[<=1]0%;0", "55"),
        (0.55, "[Blue][>1]0;0%", "55"),
        (55, r"0\%", "55"),
        ("abs", "0%", "abs"),
        (202600123456, "General", "202600123456"),
        (202600123456, "0.00E+00", "202600123456"),
    ],
)
def test_a_cell_is_read_as_shown_where_that_matters(save, value, code, text):
    assert column_of(save([["A", "B"], [(value, code), 1]])) == [text]


def test_ods_cells_are_read_as_shown_wherever_repeats_put_them():
    twice = 'table:number-columns-repeated="2"'
    rows = [
        ["A", "B", "C", "D", "E"],
        [ods_number(7, "007"), ods_number(0.55, "55%", "percentage", twice), 0.5, 3],
        [ods_number(6.5, "07"), f"<table:table-cell {twice}/>", ods_number(8, "S08"), 3],
    ]
    assert grids_of(ods(rows))[0].cells.to_numpy().tolist()[1:] == [
        ["007", "55", "55", "0.5", "3"],
        ["6.5", "", "", "S08", "3"],
    ]


def test_true_is_not_the_mark_1():
    cells = [1, True, 0, False, "1", 1.0]
    assert column_of(xlsx([["A"], *([cell] for cell in cells)])) == [
        "1", "True", "0", "False", "1", "1",
    ]  # fmt: skip


def test_a_comment_does_not_hide_how_an_ods_cell_is_shown():
    comment = "<office:annotation><text:p>Late</text:p></office:annotation><text:p>"
    assert column_of(ods([["A"], [ods_number(7, "007").replace("<text:p>", comment)]])) == ["007"]


def test_a_percentage_among_plain_marks_counts_as_shown_and_is_named():
    file = xlsx([*ROWS[:2], ["a", "Ng", (0.55, "0%")], ROWS[3]])
    assert listing(marks_of(file).ratings) == RATINGS
    assert "cell C3" in findings_of(file)["percentages-among-numbers"]
    assert not findings_of(xlsx([HEADER, ["a", "Ng", (0.55, "0%")]]))


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r'<c r="\w+"', "<c", xml),
        lambda xml: re.sub(r'<c (r="\w+") (s="\d+")', r"<c \2 \1", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: xml.replace("><", ">\n<"),
    ],
)
def test_xlsx_as_other_programs_write_it(change, monkeypatch):
    monkeypatch.setattr(xlsx_markup, "_BLOCK", 500)
    rows = [[(n, "000"), "Ng", (n / 100, "0%")] for n in range(99)]
    file = with_sheet(xlsx([HEADER, *rows], hidden_rows=[90]), change)
    assert listing(marks_of(file).ratings) == [(f"{n:03}", "essay", "Ng", n) for n in range(99)]
    assert "row 91." in findings_of(file)["rows-hidden"]


def test_each_sheet_has_its_own_formats():
    book = openpyxl.Workbook()
    for name in ("R&D", "Two"):
        book.create_sheet(name).append([7, 7])
    book["R&D"]["B1"].number_format = "00"
    book.move_sheet("Two", -2)
    book.save(out := io.BytesIO())
    grids = grids_of(File("m.xlsx", out.getvalue()))
    cells = {grid.name: grid.cells.to_numpy().tolist() for grid in grids}
    assert cells == {"Two": [["7", "7"]], "Sheet": [], "R&D": [["7", "07"]]}


def test_a_class_that_became_a_time_is_a_class_again():
    upper, lower = (datetime.time(2, 1), "h:mm"), (datetime.timedelta(minutes=122), "[h]:mm")
    book = xlsx([["Grade", "B"], [upper, 1], ["First", 1], [lower, 1]])
    assert column_of(book) == ["2:1", "First", "2:2"]
    assert "rows 2 and 4" in findings_of(book)["classes-as-times"]
    typed = ["02:01", "2:02:00 AM", "2:1", "Third"]
    saved = csv([["Grade", "B"], *([each, 1] for each in typed)])
    assert column_of(saved) == ["2:1", "2:2", "2:1", "Third"]


def test_true_times_stay_times():
    times = ["02:01"] * 300 + ["14:35"]
    assert column_of(csv([["Taken", "B"], *([each, 1] for each in times)])) == times


def test_text_wrapped_in_a_formula_is_the_text():
    rows = [HEADER, ['="007"', "P", '="62"'], ['"=""008"""', "P", 50], ["=1+1", "P", 40]]
    assert listing(marks_of(csv(rows)).ratings) == [
        ("007", "essay", "P", 62),
        ("008", "essay", "P", 50),
        ("=1+1", "essay", "P", 40),
    ]


WITH_FORMULAS = [HEADER, ["a", "P", "=60+2"], ["b", "P", "=50+5"]]


@pytest.mark.parametrize(
    "file",
    [
        xlsx(WITH_FORMULAS),
        xls(WITH_FORMULAS),
        File("m.xlsx", as_workbook({"Marks": WITH_FORMULAS}, "xlsx")),
        with_sheet(
            xlsx(WITH_FORMULAS), lambda xml: xml.replace("<v>0</v></c></row>", "</c></row>")
        ),
        ods([HEADER, *([n, "P", '<table:table-cell table:formula="of:=60+2"/>'] for n in "ab")]),
    ],
)
def test_formulas_that_were_never_calculated_are_refused(file):
    problem = problem_of(file)
    assert problem.place.endswith('sheet "Marks", cells C2 and C3')
    assert "Open it in Excel and save it" in problem.remedy


def test_one_column_of_formulas_with_results_does_not_excuse_another():
    rows = [[*row, "=1"] for row in WITH_FORMULAS]
    file = with_sheet(xlsx(rows), lambda xml: xml.replace("<f>1</f><v>0", "<f>1</f><v>1"))
    assert problem_of(file).place.endswith("cells C2 and C3")


def test_calculated_formulas_may_give_nought_or_nothing():
    rows = [HEADER, ["a", "P", "=1-1"], ["b", "P", "=2-2"]]
    saved = rewritten(xlsx(rows), "xl/workbook.xml", lambda x: x.replace("fullCalcOnLoad", "x"))
    assert column_of(saved, 2) == ["0", "0"]
    one = with_sheet(xlsx(rows), lambda xml: xml.replace("2-2</f><v>0", "2-1</f><v>1"))
    assert column_of(one, 2) == ["0", "1"]
    empty = with_sheet(saved, lambda xml: xml.replace("><f>2-2</f><v>0", ' t="str"><f>""</f><v>'))
    assert column_of(empty, 2) == ["0", ""]


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_hidden_rows_and_columns_count_and_are_named(save):
    file = save(ROWS, hidden_rows=[1, 3, 20], hidden_columns=[1, 7])
    assert listing(marks_of(file).ratings) == RATINGS
    assert "hidden rows 2 and 4." in findings_of(file)["rows-hidden"]
    assert "hidden column B." in findings_of(file)["columns-hidden"]
    assert "columns-hidden" in findings_of(save(ROWS, hidden_columns=[1]))
    assert not findings_of(save(ROWS))


def test_merged_cells_repeat_in_ods():
    merged = ods_number(7, "007", more='table:number-rows-spanned="2"')
    rows = [HEADER, [merged, "P", 1], ["<table:covered-table-cell/>", "Q", 2], ["", "Q", 3]]
    assert column_of(ods(rows)) == ["007", "007", ""]


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#¡VALOR!", "####"])
@pytest.mark.parametrize("heading", ["Student", "Marker", "Question"])
def test_an_error_is_no_person_and_no_item(error, heading):
    header, faulty = ["Question", *HEADER], ["Q1", "c", "Ng", 50]
    faulty[header.index(heading)] = error
    problem = problem_of(csv([header, *(["Q1", *row] for row in ROWS[1:]), faulty]))
    assert problem.place == f'm.csv, row 5, column {heading} ("{error}")'
    assert "spreadsheet's error" in problem.cause


def test_an_error_that_a_formula_gave():
    book = openpyxl.Workbook()
    for row in [*ROWS, ["c", "#N/A", 50]]:
        book.active.append(row)
    assert book.active["B5"].data_type == "e"
    book.save(out := io.BytesIO())
    assert 'row 5, column Marker ("#N/A")' in problem_of(File("m.xlsx", out.getvalue())).place


def test_errors_in_ods_in_headings_and_in_a_list_of_examinees():
    attributes = 'office:value-type="string" office:string-value="" calcext:value-type="error"'
    assert "#N/A" in problem_of(ods([*ROWS, ["c", ods_cell("#N/A", attributes), 50]])).place
    raters = [["Student", "Ng", "Bo", "#REF!"], ["a", 1, 2, ""], ["b", "", 2, 3], ["c", 3, "", 4]]
    assert "#REF!" in problem_of(csv(raters)).place
    centres = File("c.csv", b"Student,Centre\na,X\nb,X\n#N/A,Y")
    assert problem_of(csv(ROWS), centres).place.startswith("c.csv, row 4")


def test_ids_that_only_look_like_damage_are_kept():
    for ids in ["#12", "#AB", "1E5", "MAR1", "1-2"], ["2026-01-15", "2026-01-99"]:
        marks = marks_of(csv([HEADER, *([each, "P", 50] for each in ids)]))
        assert set(marks.details.index) == set(ids)


@pytest.mark.parametrize(
    "file",
    [
        csv([HEADER, ["2.02601E+11", "P", 1], ["2.02601E+11", "P", 2]]),
        csv([HEADER, ["2,026E+11", "P", 1], ["2,026E+11", "P", 2], [17, "P", 3]], ";"),
        xlsx([HEADER, *([(2.02601e11, "0.00E+00"), "P", n] for n in (1, 2))]),
        xlsx([HEADER, *([1234567890123450, "P", n] for n in (1, 2))]),
        ods([HEADER, *([ods_number(202601000000, "2.03E+11"), "P", n] for n in (1, 2))]),
    ],
)
def test_rounded_ids_are_named_and_not_taken_for_repeats(file):
    problem = problem_of(file)
    assert "has rounded these ids" in problem.cause
    assert (problem.cells["row"].tolist(), problem.answers) == ([2, 3], ())


@pytest.mark.parametrize(("position", "what"), [(0, "id"), (1, "id"), (2, "mark")])
def test_an_id_or_a_mark_that_became_a_date_is_named(position, what):
    for save, date in (xlsx, (datetime.date(2026, 10, 7), "d-mmm")), (csv, "07-Oct"):
        faulty = ["c", "Ng", 50]
        faulty[position] = date
        problem = problem_of(save([*ROWS, faulty]))
        assert f"row 5, column {HEADER[position]}" in problem.place
        assert f"turned this {what} into a date" in problem.cause


@pytest.mark.parametrize("seed", range(12))
def test_the_separator_is_found_wherever_the_sample_ends(seed):
    rng = np.random.default_rng(seed)
    names = ["Lee, Anna", "O'Brien, Ben", "Ng, Jo", "Müller, Dev"]
    rows = [
        [f"{rng.choice(names)} {n}", rng.choice(names), f"{rng.integers(100)},5"]
        for n in range(900)
    ]
    titles = [[["History, paper 2"], []], []][seed % 2]
    cells = grids_of(csv([*titles, HEADER, *rows], ";\t|"[seed % 3]))[0].cells
    assert cells.to_numpy().tolist()[len(titles) :] == [HEADER, *rows]


def test_commas_in_every_cell_do_not_outvote_the_separator():
    rows = [["Surname, name", *HEADER[1:]], *([f"Lee, A{n}", "Ng, B", "6,5"] for n in range(30))]
    assert column_of(csv([["History, paper 2"], *rows], ";"), 2) == ["Mark", *["6,5"] * 30]
    notes = [[*HEADER, "Note"], *([n, "Ng", 6, "Clear; apt; short; neat; dull"] for n in range(30))]
    assert column_of(csv(notes), 2) == ["6"] * 30


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("History, 2024\nName;Marker;Mark\nLee, A;Ng;B\nOde, B;Ng;C\n", ";"),
        ("Name;Marker;Mark, of 10\nLee;Ng;6,5\nOde;Ng;7,5\n", ";"),
        ("Name,Marker,Mark,Faults\nLee,Ng,6,1;2;3\nOde,Ng,7,4;5;6\n", ","),
        ("Name,Marker,Mark,Note; if any\nLee,Ng,B,apt; dull\nOde,Ng,C,neat; short\n", ","),
        ("Name|Marker|Mark|Note; if any\nLee|Ng|6|apt; dull\nOde|Ng|7|neat; short\n", "|"),
    ],
)
def test_of_two_characters_that_line_up_the_one_that_parts_the_marks_separates(text, separator):
    assert separator_of(text) == separator


def test_a_line_that_states_the_separator_is_obeyed():
    rows = [["sep=;"], HEADER, ["Lee, A", "Ng, B", "6,5"]]
    assert listing(marks_of(csv(rows, ";")).ratings) == [("Lee, A", "essay", "Ng, B", 6.5)]


@pytest.mark.parametrize("at", [3, 9_000])
@pytest.mark.parametrize("extra", [[""] * 16_000, range(16_000)])
def test_one_very_long_row_is_refused_at_once(at, extra):
    rows = [HEADER, *([f"s{n}", "P", 5] for n in range(10_000))]
    rows[at] += extra
    file, start = csv(rows), time.process_time()
    problem = problem_of(file)
    assert time.process_time() - start < 3
    assert problem.place == f"m.csv, row {at + 1}"
    assert "16,003 cells on one row, where most rows have 3" in problem.cause


@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize(
    "content",
    [
        'Student,Marker,Mark,Note\na,P,3,ok\nb,P,4,"good\nc,Q,6,fine',
        'Student,Note,Marker,Mark\na,ok,P,3\nb,"good,P,4\nc,"fine,Q,6\nd,ok,Q,2',
        'Student;Marker;Note;Mark\r\na;P;ok;3\r\nb;P;";4\r\nc;Q;";6\r\nd;Q;ok;2',
    ],
)
def test_a_stray_quotation_mark_does_not_swallow_a_row(content, ending):
    problem = problem_of(File("m.csv", (content + ending).encode()))
    assert problem.place == "m.csv, row 3"
    assert "stray quotation mark" in problem.remedy


def test_a_comment_may_run_over_lines():
    comment = "Clear, apt, neat\nbut short, alas"
    rows = [["Student", "Note", "Marker", "Mark"], ["a", f'"{comment}"', "P", 3], ["b", "", "P", 4]]
    assert column_of(csv(rows), 1) == [comment, ""]


def test_a_stray_cell_is_named_where_the_workbook_does_not_state_its_extent():
    far = '<row r="1000001"><c r="ALM1000001"><v>1</v></c></row></sheetData>'
    understated = with_sheet(xlsx(ROWS), lambda xml: xml.replace("</sheetData>", far))
    far = (
        '<table:table-row table:number-rows-repeated="999996"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="1000"/>'
        f"{ods_number(1, 1)}</table:table-row></table:table>"
    )
    unstated = rewritten(ods(ROWS), "content.xml", lambda xml: xml.replace("</table:table>", far))
    for file in understated, unstated:
        assert "reaches column ALM and row 1,000,001" in problem_of(file).cause


def test_a_wide_table_under_many_titles_is_not_ragged():
    table = [["Rater", *(f"s{n}" for n in range(3_000))], ["P", *[5] * 3_000]]
    assert grids_of(csv([["Title"]] * 5 + table))[0].cells.shape == (7, 3_001)


def outside(name):
    return File.at(CELLS / name)


@needs_outside_data
@pytest.mark.parametrize(
    "name",
    ["percent_two_cells.xlsx", "class_as_time.xlsx", "hidden_rows.xlsx", "merged.ods",
     "really_utf16.xls"],
)  # fmt: skip
def test_outside_files_that_hold_the_clean_sitting(name):
    clean = marks_of(outside("base.xlsx"))
    assert listing(marks_of(outside(name)).ratings) == listing(clean.ratings)


@needs_outside_data
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("agreed_nocache.xlsx", "never calculated"),
        ("agreed_zero_cache.xlsx", "never calculated"),
        ("err_rater.xlsx", "spreadsheet's error"),
        ("err_examinee.xlsx", "spreadsheet's error"),
        ("sci_ids.csv", "rounded these ids"),
        ("really_html.xls", "web page"),
        ("../misread/facets_spec.txt", "Facets specification"),
    ],
)
def test_outside_files_that_are_refused(name, words):
    assert words in problem_of(outside(name)).cause


@needs_outside_data
def test_outside_ids_classes_and_separators():
    assert "007" in marks_of(outside("eq_ids.csv")).details.index
    assert "2:1" in set(marks_of(outside("class_as_time.xlsx")).details["grade"])
    assert column_of(outside("long_semicolons.csv"), 2)[:2] == ["60,5", "42,5"]


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_quotation_mark_left_open_on_the_last_row_is_named(tmp_path, end):
    (path := tmp_path / "m.csv").write_text(
        f'examinee,rater,note,score\na,P,,5\nb,P,,6\nc,Q,"good,7{end}'
    )
    assert "row 4: A quotation mark is never closed" in refusal(path)
