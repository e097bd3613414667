"""The appendix on groups: raters who treat one differently, and how the grades move in each."""

import pandas as pd

from raterboard.core.wording import named, quoted
from raterboard.export.outline import Outline
from raterboard.export.paper.subject import Subject, first_rows
from raterboard.report import group_moves, groups

_MOST_ROWS = 12
_REST = (group_moves.ALL_OTHERS, group_moves.NONE_GIVEN)


def headline(subject: Subject) -> str:
    evenness, text = subject.analysis.evenness, groups.headline(subject.analysis)
    if evenness.flagged:
        raters = sorted(map(subject.names.rater, evenness.flagged))
        nameless = f"A group is marked differently from the rest by {named('rater', raters, 3)}."
        return subject.names.private(text, nameless)
    if evenness.groupings and not evenness.usable:
        return subject.names.private(text, "Even treatment could not be tested.")
    return text  # which names only columns


def even_treatment(paper: Outline, subject: Subject) -> None:
    analysis, names = subject.analysis, subject.names
    if analysis.evenness.groupings:
        evidence = names.private(" ".join(groups.evidence_sentences(analysis)), "")
        paper.paragraph(headline(subject), evidence)
    if analysis.evenness.flagged:
        table = names.table(groups.uneven_raters(analysis), safe=["column"])
        caption = "How each flagged rater marks a group, beside other raters. Below 0 is harsher."
        first_rows(paper, table, _MOST_ROWS, caption, "Groups")
    moving = subject.in_question
    tables = {
        column: groups.moves(moving, column)
        for column in groups.moved_columns(moving)
        if moving.final.counts.changed
    }
    for column, table in tables.items():
        if not table["examinee_group"].isin(_REST).all():
            how = "move" if moving is analysis else "would move under the advice"
            caption = f"How the grades {how}, by {quoted(column)}, the largest net move first:"
            titles = {"examinee_group": column}
            first_rows(paper, _moves(subject, table), _MOST_ROWS, caption, "Groups", titles)
            if others := names.private(groups.others_sentence(moving, column), ""):
                paper.note(others)
    if tables and paper.blocks:
        adopted = "" if moving is analysis else " The workbook has these once a scheme is adopted."
        paper.note(groups.PRIVACY + adopted)


def _moves(subject: Subject, table: pd.DataFrame) -> pd.DataFrame:
    order = table.assign(size=table["net"].abs()).sort_values(
        ["size", "net", "examinees", "up"], ascending=False
    )
    table = table.loc[order.index]
    labels = [
        name if name in _REST else subject.names.private(name, f"Group {number}")
        for number, name in enumerate(table["examinee_group"], start=1)
    ]
    return table.assign(examinee_group=labels)
