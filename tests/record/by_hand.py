"""Checking an appeal sheet from its printed text alone, with none of the product's arithmetic."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from raterboard.export.pdf.appeal import appeal_document

FIGURE = r"(?:\d+\xa0)?\d+/\d+|\d+(?:\.\d+)?"


@dataclass
class Sheet:
    headline: str
    text: str
    marks: list[dict[str, str]]
    lines: list[tuple[str, ...]]
    rules: dict[str, str]
    places: int


def printed(analysis, examinee):
    blocks = appeal_document(analysis, examinee, name_raters=True).blocks
    *_, callout = (block for block in blocks if block["kind"] == "callout")  # after any warning
    marks, lines, rules = (block for block in blocks if block["kind"] == "table")
    small = " ".join(block["text"] for block in blocks if block["kind"] == "small")
    places = re.search(r"rounded to (\d+) decimals", small)
    heads = [title.removesuffix(" (points)") for title in marks["header"]]
    rows = [dict(zip(heads, row, strict=True)) for row in marks["rows"]]
    return Sheet(
        callout["title"], callout["text"], rows, lines["rows"], dict(rules["rows"]),
        int(places[1]) if places else 99,
    )  # fmt: skip


def value(text):
    """What a printed figure or expression comes to."""
    assert re.fullmatch(rf"(?:{FIGURE}|[ ()+−×÷])+", text), text
    terms = re.sub(FIGURE, lambda m: f"sum(map(F, {m[0].split()}))", text)
    return eval(terms.translate(str.maketrans("−×÷", "-*/")), {"F": Fraction})


def worked(cell, places):
    """The figures on the left of a line, and its result, which must follow from them."""
    left, *rest = re.split(" ([=≈]) ", cell)
    result = value(rest[1] if rest else left)
    if rest and rest[0] == "≈":
        assert value(left) != result == nearest(value(left), Fraction(1, 10**places), 1), cell
    else:
        assert value(left) == result, cell
    return [value(figure) for figure in re.findall(FIGURE, left)], result


def nearest(figure, step, sign):
    return sign * step * math.floor(sign * figure / step + Fraction(1, 2))


def counted(marks, exam):
    """One essay's marks that the rule for combining them is applied to."""
    replacing = ["re-mark"] if exam.get("remarks") == "replace" else []
    for roles in (["final"], replacing, ["agreed"], ["ordinary", "re-mark"]):
        if own := [mark for mark in marks if mark["Role"] in roles]:
            return own
    return []


def combined(marks, column, exam, sign):
    """Those of them that are averaged."""
    figures = sorted((value(mark[column]) for mark in marks), key=lambda x: sign * x)
    if exam["combine"] == "highest":
        return figures[-1:]
    if exam["combine"] == "median":
        return figures[(len(figures) - 1) // 2 : len(figures) // 2 + 1]
    if exam["combine"] == "closest-two" and len(figures) > 2:
        ordered = sorted(marks, key=lambda mark: sign * value(mark[column]))

        def gaps(pair):
            now, given = (abs(value(pair[0][c]) - value(pair[1][c])) for c in (column, "Score"))
            return nearest(now, 1, 1), given

        return [value(mark[column]) for mark in min(list(pairwise(ordered))[::-1], key=gaps)]
    return figures


def essay_score(sheet, cells, name, column, exam, usual):
    marks = counted([mark for mark in sheet.marks if mark["Item"] == name], exam)
    if not marks:
        return None
    used = combined(marks, column, exam, -1 if exam["low_is_good"] else 1)
    exact = sum(used) / len(used) * usual
    how = [c for t, c in cells.items() if t.startswith(f"Item {name}: the ")]
    if not how:
        assert (len(marks), usual) == (1, 1)
        return exact
    line, _, spare = how[0].partition("; ")
    figures, score = worked(line, sheet.places)
    assert sorted(figures[: len(used)]) == sorted(used), how
    assert value(re.split(" [=≈] ", line)[0]) == exact, how
    left_out = [value(figure) for figure in re.findall(FIGURE, spare)]
    assert sorted(used + left_out) == sorted(value(mark[column]) for mark in marks), how
    return score


def total(sheet, cells, column, exam, usual):
    """The sum of the column, and the lowest and highest that its parts could make."""
    sign, terms, ends, points = -1 if exam["low_is_good"] else 1, [], [0, 0], {}
    parts = {f"Item {name}: score × weight": (name, own) for name, own in exam["items"].items()}
    if "objective" in exam:
        parts["Objective score × weight"] = None, exam["objective"]
    for title, (name, rules) in parts.items():
        cell, weight, k = cells[title], Fraction(str(rules["weight"])), usual.get(name, 1)
        score = essay_score(sheet, cells, name, column, exam, k) if name else None
        if cell in ("no score", "no score, so 0"):
            assert score is None
        elif cell.endswith(", not among the best"):
            assert value(cell.partition(",")[0]) == score
            points[name] = sign * weight * score, False
        else:
            (shown, times), term = worked(cell.removeprefix("no score, so "), sheet.places)
            if cell.startswith("no score"):
                score = k * rules["max"]
            else:
                points[name] = sign * term, True
            assert (shown, times) == (shown if score is None else score, weight), cell
            terms.append(term)
            ends = [ends[0] + weight * k * rules.get("min", 0), ends[1] + weight * k * rules["max"]]
    for choice in exam.get("choices", []):
        own = [points[name] for name in choice["items"] if name in points]
        kept, spare = ([x for x, counts in own if counts == kind] for kind in (True, False))
        assert len(kept) == min(choice["best"], len(own))
        assert not spare or min(kept) >= max(spare) - Fraction(1, 1000)
    if "Sum" not in cells:
        return None, ends
    figures, result = worked(cells["Sum"], sheet.places)
    assert figures == terms
    return result, ends


def rounded_change(cells, before, after, sign, ends):
    if after == before:
        return before
    assert worked(cells["The change that adjusting makes"], 99) == ([after, before], after - before)
    (title,) = (title for title in cells if title.startswith("That change, rounded"))
    step = value(title.rpartition(" ")[2])
    change, _, room = cells[title].partition(", but the scale has room for only ")
    assert value(change) == nearest(after - before, step, sign), (title, cells[title])
    figures, result = worked(cells["Sum as marked, plus that change"], 99)
    assert (figures[0], result) == (before, before + value(room or change))
    if room:
        assert abs(value(room)) < abs(value(change))
    else:
        assert ends[0] <= result <= ends[1]
    return result


def graded(cells, composite, worst, cuts, exam, deduction):
    """The composite after any deduction and rounding, and its grade."""
    sign, grades = -1 if exam["low_is_good"] else 1, exam["grades"]
    if deduction:
        (cell,) = (cell for title, cell in cells.items() if title.startswith("Deduction"))
        line, _, end = cell.partition(", but the scale ends at ")
        figures, result = worked(line, 99)
        assert (figures, result) == ([composite, deduction], composite - sign * deduction)
        assert bool(end) == (sign * result < sign * worst), cell
        composite = value(end) if end else result
        assert not end or composite == worst
    if "round_to" in grades:
        composite = nearest(composite, Fraction(str(grades["round_to"])), sign)
        (cell,) = (cell for title, cell in cells.items() if title.startswith("Rounded"))
        assert value(cell) == composite
    reached = sum(composite >= cut for cut in cuts)
    label, _, band = cells["Grade"].partition(" ")
    assert label == grades["labels"][reached]
    shown = [value(figure) for figure in re.findall(FIGURE, band)]
    assert shown == cuts[max(reached - 1, 0) : reached + 1]
    return composite, label


def result_by_hand(sheet, exam, usual, deduction):
    """The composite, the grade as marked and the grade awarded that the printed lines lead to."""
    sign, labels = -1 if exam["low_is_good"] else 1, exam["grades"]["labels"]
    for mark in sheet.marks:
        if mark.get("Adjusted"):
            assert value(mark["Score"]) + value(mark["Adjustment"]) == value(mark["Adjusted"])
    marked, last = ({line[0]: line[n] for line in sheet.lines} for n in (1, -1))
    composite = as_marked = grade = None
    before, ends = total(sheet, marked, "Score", exam, usual)
    if before is not None:
        worst = ends[::sign][0]
        composite, as_marked = graded(
            marked, before, worst, exam["grades"]["cuts"], exam, deduction
        )
        grade = as_marked
    if before is not None and len(sheet.lines[0]) == 3:
        after, now = total(sheet, last, "Adjusted", exam, usual)
        after = rounded_change(last, before, after, sign, (min(ends + now), max(ends + now)))
        cuts = [value(cut.partition(" from ")[2]) for cut in sheet.rules["Cuts"].split(", ")]
        composite, grade = graded(last, after, worst, cuts, exam, deduction)
        if exam["policy"]["never_lower"]:
            grade = max(grade, as_marked, key=lambda label: sign * labels.index(label))
    assert not any("approved" in title for title in last)
    endings = [cell.partition(" ")[0] for title, cell in last.items() if title.startswith("Grade")]
    if "Grade awarded, by an override" in last:
        assert endings[-2:-1] == ([grade] if grade else [])
        return composite, as_marked, endings[-1]
    assert endings[-1:] == ([grade] if grade else [])
    return composite, as_marked, grade
