"""The sheets behind the results: the raters' estimates, the settings and the evidence."""

from importlib.metadata import version

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.export.sheets import Book, Page
from raterboard.report import (
    applied,
    assumptions,
    final,
    raters,
    seeds,
    summary,
    variances,
    verdict,
)
from raterboard.schemes import SCHEMES

_RATER_COLUMNS = ["item", "scheme", "rater", "reading", "leniency", "low", "high", "se", "n"]


def working_sheets(book: Book, analysis: Analysis) -> None:
    book.table_sheet("Raters", _raters(analysis), frozen_columns=4)
    if len(standard := seeds.all_against_standard(analysis.fit)):
        book.table_sheet("Seeds", standard, frozen_columns=2)
    _settings(Page(book, "Settings", [36, 34, *[14] * 7]), analysis)
    _evidence(Page(book, "Evidence", [16, 22, *[15] * 5]), analysis)


def _raters(analysis: Analysis) -> pd.DataFrame:
    table = raters.estimates(analysis.fit)
    columns = list(dict.fromkeys([*_RATER_COLUMNS, *table.columns]))
    return _with_standing(table.reindex(columns=columns), analysis)


def _settings(page: Page, analysis: Analysis) -> None:
    page.title("Settings")
    page.paragraph(f"Made with Raterboard {version('raterboard')}.")
    page.heading("Parts of the composite")
    page.table(applied.part_table(analysis))
    if analysis.exam.grades:
        page.heading("The least composite for each grade")
        page.table(applied.cut_table(analysis))
    page.heading("Policy")
    for setting, value in final.policy_facts(analysis).items():
        page.paragraph(f"{setting}: {value}")
    page.heading("Rules")
    page.table(applied.rule_table(analysis))
    page.heading("Schemes")
    for name in summary.schemes_in_order(analysis):
        page.paragraph(f"{summary.scheme_label(name)}. {SCHEMES[name].description}")


def _evidence(page: Page, analysis: Analysis) -> None:
    fit = analysis.fit
    page.title("The evidence")
    page.heading("Does what the model assumes hold?")
    for sentence in assumptions.check_sentences(analysis):
        page.paragraph(sentence)
    if len(table := verdict.difference_table(fit)):
        page.heading("Do the raters differ?")
        page.table(table)
    if len(table := seeds.position_table(fit)):
        page.heading("Does a marker's position matter?")
        page.table(table)
    page.heading("Were the scripts dealt at random?")
    page.paragraph(verdict.dealing_sentence(fit))
    if len(table := verdict.dealing_table(fit)):
        page.table(table)
    page.heading("How well does each scheme predict second marks?")
    page.paragraph(verdict.held_out_sentence(fit))
    if len(table := verdict.held_out_table(fit)):
        page.table(_with_standing(table, analysis))
    if len(table := variances.variance_table(fit)):
        page.heading("Where the variation in marks comes from")
        page.table(table.drop(columns="note"))


def _with_standing(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """No scheme's results stand in the report without saying whether it is suitable."""
    standings = {name: verdict.standing(analysis, name) for name in analysis.results}
    table = table.copy()
    table.insert(
        list(table.columns).index("scheme") + 1, "standing", table["scheme"].map(standings)
    )
    return table
