"""Matching the names in the exam's `groups` to the examinees' columns."""

from raterboard.core.exam import Exam
from raterboard.core.findings import Answer, Problem, SettingPlace
from raterboard.core.wording import listed, quoted, suggestion
from raterboard.intake.marks import Marks
from raterboard.intake.values import squeezed

CENTRE = "Centre"
_CENTRE_NAMES = ("centre", "center", "school", "college", "venue")

# A column's title, and the heading of its detail. The centre is no detail, and has None.
Columns = dict[str, str | None]


def available_columns(marks: Marks) -> Columns:
    """Every column by which examinees could be grouped."""
    columns: Columns = {heading: heading for heading in marks.facts.columns}
    if "centre" in marks.details:
        is_taken = squeezed(CENTRE) in map(squeezed, columns)
        columns[f"{CENTRE} (of entry)" if is_taken else CENTRE] = None
    return columns


def chosen_columns(exam: Exam, marks: Marks) -> Columns:
    """Those that the exam names, each once."""
    columns, titles = available_columns(marks), _titles(exam, marks)
    chosen = [titles[key] for key in map(squeezed, exam.groups) if key in titles]
    return {title: columns[title] for title in chosen}


def lasting_names(exam: Exam, marks: Marks) -> tuple[str, ...]:
    """The exam's `groups`, for a saved review, which does not keep the centre's own heading."""
    columns, titles = available_columns(marks), _titles(exam, marks)
    lost = {key: title for key, title in titles.items() if columns[title] is None}
    keys = [(name, squeezed(name)) for name in exam.groups]
    return tuple(name if key in _CENTRE_NAMES else lost.get(key, name) for name, key in keys)


def group_problems(exam: Exam, marks: Marks) -> list[Problem]:
    """One question about all the names that match no column."""
    titles = _titles(exam, marks) if exam.groups else {}
    unknown = [name for name in exam.groups if squeezed(name) not in titles]
    if not unknown or marks.problems:  # the column may be among the cells at fault
        return []
    columns = available_columns(marks)
    remedy = "".join(suggestion(name, columns) for name in unknown)
    if columns:
        remedy += f"The examinees' columns are {listed(columns, 10, show=quoted)}. "
    remedy += 'Add the file that has the column, or say that the column holds "detail".'
    rest = [name for name in exam.groups if name not in unknown]
    return [
        SettingPlace(exam.source, "groups").problem(
            f"No column about examinees is headed {listed(unknown, last='or', show=quoted)}.",
            remedy,
            (Answer("Go on without that test", {"groups": rest}, is_last_resort=True),),
        )
    ]


def _titles(exam: Exam, marks: Marks) -> dict[str, str]:
    """Each column's title, by every name that it answers to."""
    columns = available_columns(marks)
    titles = {squeezed(title): title for title in columns}
    centre = next((title for title, heading in columns.items() if heading is None), None)
    if centre is None:
        return titles
    stated = [heading for heading, rule in exam.files.columns.items() if rule.holds == "centre"]
    read = [heading for layout in marks.places.layouts for heading in layout.holding("centre")]
    return dict.fromkeys(map(squeezed, (*_CENTRE_NAMES, *stated, *read)), centre) | titles
