"""The grades before and after, or the composites where there are no cuts, for the first page."""

import numpy as np
import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.arrays import Floats, count_by
from raterboard.core.wording import counted, number
from raterboard.export import measure
from raterboard.export.outline import Outline
from raterboard.export.paper import charts
from raterboard.export.paper.subject import Subject
from raterboard.grading.cuts import NO_GRADE, Grades
from raterboard.grading.results import OPERATIONAL, Results
from raterboard.report import grades

_AS_MARKED = "As marked"
_LABEL = 24  # millimetres
_QUANTILES = {"Lowest": 0, "Lower quartile": 25, "Median": 50, "Upper quartile": 75, "Highest": 100}


def distribution(page: Outline, subject: Subject, most_rows: int, has_chart: bool) -> None:
    analysis = subject.analysis
    if not analysis.grader.operational.composites.complete.any():
        return
    note = "A composite is an examinee's total: the sum of each part's score times its weight."
    if analysis.exam.grades:
        page.heading("The grades")
        _grade_table(page, subject, most_rows)
        if ungraded := len(analysis.sitting.examinees) - analysis.final.counts.awarded:
            note += f" The table leaves out {counted(ungraded, 'examinee')} with no grade."
        if len(analysis.grader.labels) > most_rows:
            note += " Neighbouring grades are shown together; the workbook's summary has each."
    else:
        page.heading("The composites")
        _composite_table(page, subject)
    page.note(note)
    if has_chart:
        cuts = grades.cuts_of(analysis, OPERATIONAL) if analysis.exam.grades else {}
        composites = analysis.grader.operational.composites
        charts.histogram(page, composites.values[composites.complete], cuts)


def _later_states(subject: Subject) -> dict[str, Analysis]:
    """Whatever is to stand beside the marks as given, by its title."""
    analysis, states = subject.analysis, {}
    if subject.adjusts or analysis.final.counts.changed:
        title = "To be awarded" if subject.is_decided else "With the overrides"
        states["Awarded" if analysis.decisions.approval else title] = analysis
    if subject.proposal:
        states["If adjusted as advised"] = subject.proposal
    return states


def _grade_table(page: Outline, subject: Subject, most_rows: int) -> None:
    analysis, marked = subject.analysis, subject.analysis.grader.operational
    best_first = np.arange(len(analysis.grader.labels))[:: -analysis.exam.sign]
    bands = np.array_split(best_first, min(most_rows, len(best_first)))
    labels = [measure.within(label, _LABEL) for label in analysis.grader.labels]
    names = [" to ".join(dict.fromkeys([labels[band[0]], labels[band[-1]]])) for band in bands]
    table, titles, spans = pd.DataFrame({"grade": names}), {}, [("", 1)]

    def add(title: str, grade: Grades, results: Results) -> None:
        holding = count_by(grade[grade != NO_GRADE], len(labels))
        counts = np.array([holding[band].sum() for band in bands])
        share = 100 * counts / max(counts.sum(), 1)
        columns = {
            "Examinees": [f"{count:,}" for count in counts],
            "%": [f"{percent:.1f}" for percent in share],
            "% at this or better": [f"{percent:.1f}" for percent in share.cumsum()],
        }
        if title == _AS_MARKED or results.cuts != marked.cuts:
            least = ["", *(number(round(float(cut), 4)) for cut in results.cuts)]
            columns = {"Composite from": [least[band.min()] for band in bands], **columns}
        for heading, cells in columns.items():
            key = f"{title}: {heading}"
            table[key], titles[key] = cells, heading
        spans.append((title, len(columns)))

    add(_AS_MARKED, marked.grade, marked)
    for title, state in _later_states(subject).items():
        add(title, state.final.grade, state.final.results)
    page.table(table, titles, spans, figures=list(titles))


def _composite_table(page: Outline, subject: Subject) -> None:
    def described(composites: Floats) -> list[str]:
        known = composites[~np.isnan(composites)]
        figures = known.mean(), known.std(), *np.percentile(known, list(_QUANTILES.values()))
        return [f"{figure:z,.2f}" for figure in figures]

    marked = subject.analysis.grader.operational.composites
    rows = {_AS_MARKED: described(marked.values)}
    rows |= {title: described(s.final.composite) for title, s in _later_states(subject).items()}
    figures = ["Mean", "Standard deviation", *_QUANTILES]
    table = pd.DataFrame.from_dict(rows, "index", columns=figures).reset_index(names="state")
    title = f"Points, for {counted(int(marked.complete.sum()), 'examinee')}"
    page.table(table, {"state": title}, figures=figures)
