"""The steps from opened files to marks, each repeated only when what it depends on changes."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from raterboard.core.caches import Latest
from raterboard.core.exam import ColumnRule, Exam
from raterboard.core.keys import Affects, only_affecting
from raterboard.intake.collecting import read_marks
from raterboard.intake.layout.rules import IDLE
from raterboard.intake.layout.sheets import Layouts, lay_out
from raterboard.intake.marks import Marks
from raterboard.intake.opening import Opened


class Intake:
    """One set of opened files. Each step keeps its result until a key that affects it changes."""

    def __init__(self, files: Sequence[Opened]) -> None:
        self._tables = [table for file in files for table in file.tables]
        self._files = files
        self._laid_out: Latest[Layouts] = Latest()
        self._read: Latest[Marks] = Latest()

    def layouts(self, exam: Exam) -> Layouts:
        """What each sheet and column holds. Questions about that are returned, not raised."""
        bearing = only_affecting(Affects.LAYOUT, exam)
        return self._laid_out.get(bearing, lambda: lay_out(self._tables, bearing))

    def marks(self, exam: Exam) -> Marks:
        """The ratings in all the files. Raises if the layout is in doubt, or none is usable."""
        found, bearing = self.layouts(exam), only_affecting(Affects.MARKS, exam)
        rules = [(layout.table, layout.rules, layout.name_is) for layout in found.layouts]
        key = rules, found.problems, bearing
        return self._read.get(key, lambda: self._read_marks(found, bearing))

    def _read_marks(self, found: Layouts, exam: Exam) -> Marks:
        marks = read_marks(found, exam, self._files)
        pa.default_memory_pool().release_unused()  # or the fit could not use what this freed
        return marks


def with_layout(exam: Exam, found: Layouts) -> Exam:
    """The exam with the way that these files were read written into it, for next time."""
    if found.problems:
        return exam
    seen: dict[str, set[ColumnRule]] = {}
    for layout in found.layouts:
        for heading, rule in layout.rules.items():
            # Next year's examinees will differ, and a column that is idle now may then hold marks.
            if not rule.examinee and rule.holds not in IDLE:
                seen.setdefault(heading, set()).add(rule)
    agreed = {heading: rules.pop() for heading, rules in seen.items() if len(rules) == 1}
    columns = {heading: rule for heading, rule in agreed.items() if rule.holds != heading}
    names = {layout.name_is for layout in found.layouts if not layout.table.title_rater}
    names.discard("nothing")
    sheets_are = exam.files.sheets_are or (names.pop() if len(names) == 1 else None)
    files = replace(exam.files, columns={**exam.files.columns, **columns}, sheets_are=sheets_are)
    return _with_idle_columns(replace(exam, files=files), found)


def _with_idle_columns(exam: Exam, found: Layouts) -> Exam:
    """Stating one column can change how another is read. Any that would then count is stated."""
    again = lay_out([*found.saved, *(layout.table for layout in found.layouts)], exam)
    before, after = _idle(found), _idle(again)
    columns = {heading: rule for heading, rule in before.items() if heading not in after}
    return replace(exam, files=replace(exam.files, columns={**columns, **exam.files.columns}))


def _idle(found: Layouts) -> dict[str, ColumnRule]:
    """The headings that change no grade in any table."""
    rules = [entry for layout in found.layouts for entry in layout.rules.items()]
    used = {heading for heading, rule in rules if rule.holds not in IDLE}
    return {heading: rule for heading, rule in rules if heading not in used}
