"""`report.xlsx`: the workbook for the board."""

from importlib.metadata import version
from typing import IO

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.blocks import Blocks, repeated, slices
from raterboard.core.wording import named
from raterboard.export.sheets import Book, Page, new_book
from raterboard.grading.results import OPERATIONAL
from raterboard.report import (
    alerts,
    applied,
    assumptions,
    details,
    examinees,
    final,
    flags,
    grades,
    plans,
    raters,
    seeds,
    summary,
    variances,
    verdict,
    wrong_grades,
)
from raterboard.report.linkage import linkage_of
from raterboard.report.sign_off import history_table, sign_off_sentences
from raterboard.schemes import SCHEMES

_WIDTHS = [14, 32, 17, *[12] * 8]
_RATER_COLUMNS = ["item", "scheme", "rater", "reading", "leniency", "low", "high", "se", "n"]


def write_workbook(analysis: Analysis, out: IO[bytes]) -> None:
    with new_book(out) as book:
        _summary(Page(book, "Summary", _WIDTHS), analysis)
        _grade_changes(book, analysis)
        book.table_sheet("All grades", lambda: _all_grades(analysis))
        book.table_sheet("Raters", _raters(analysis), frozen_columns=4)
        _settings(Page(book, "Settings", [36, 34, *[14] * 7]), analysis)
        _evidence(Page(book, "Evidence", [16, 22, *[15] * 5]), analysis)
        own = details.headings(analysis.sitting)
        if analysis.exam.grades or own:
            book.table_sheet("Final grades", lambda: final.final_blocks(analysis), as_typed=own)
        if len(movers := final.movers(analysis)):
            book.table_sheet("Who moves", movers)
        if len(remarked := plans.effect_of_remarks(analysis)):
            book.table_sheet("Re-marks", remarked)
        if len(deductions := details.deductions(analysis)):
            book.table_sheet("Deductions", deductions)
        if len(overrides := final.overrides(analysis)):
            book.table_sheet("Overrides", overrides)
        if len(history := history_table(analysis.decisions.history)):
            book.table_sheet("History", history)
        if len(slips := assumptions.suspects(analysis.fit)):
            book.table_sheet("Probable slips", slips)
        if len(raised := alerts.with_standing(analysis.fit)):
            book.table_sheet("Alerts", raised)
        _flags(book, analysis)
        if len(standard := seeds.all_against_standard(analysis.fit)):
            book.table_sheet("Seeds", standard, frozen_columns=2)
        if len(otherwise := examinees.awarded_otherwise(analysis)):
            book.table_sheet("Awarded otherwise", otherwise)
        if analysis.comparisons:
            _cross_tables(Page(book, "Cross-tables", [22, *[12] * 10]), analysis)


def _summary(page: Page, analysis: Analysis) -> None:
    page.title(analysis.exam.name or "Rater report")
    page.paragraph(summary.size_sentence(analysis))
    for finding in analysis.findings_that_are(grave=True):
        page.paragraph(finding, bold=True, font_color="#B3261E")
    page.heading(verdict.headline(analysis))
    page.paragraph(analysis.verdict.reason, bold=True)
    page.paragraph(verdict.error_sentence(verdict.error_sources(analysis)))

    page.heading("The grades to be awarded")
    page.paragraph(" ".join([final.policy_sentence(analysis), *sign_off_sentences(analysis)]))
    if len(remarked := plans.effect_of_remarks(analysis)):
        page.paragraph(plans.remarks_sentence(remarked))
    if deducted := details.deduction_sentence(analysis):
        page.paragraph(deducted)
    if analysis.exam.grades:
        page.table(final.by_grade(analysis))

    if wrong := wrong_grades.policy_sentences(analysis):
        page.paragraph(" ".join(wrong))
    page.heading("What each scheme would change")
    if analysis.fit.outcomes:
        page.table(summary.scheme_effects(analysis, with_operational=True))
    for objection in wrong_grades.about_pulling(analysis) + summary.objections(analysis):
        page.paragraph(objection)
    if not analysis.exam.grades:
        page.paragraph("No cuts were set, so there are composites but no grades.")

    page.heading("How the raters are linked")
    _by_item(
        page, {i.name: linkage_of(analysis.fit, i.name).sentence for i in analysis.sitting.items}
    )
    if shown := summary.suitable_schemes(analysis)[:1]:
        page.heading(f"How lenient they are, under {summary.scheme_label(shown[0])}")
        items = analysis.fit.outcomes[shown[0]].adjustments
        _by_item(page, {i: raters.leniency_sentence(analysis.fit, i, shown[0]) for i in items})
    if findings := analysis.findings_that_are(grave=False):
        page.heading("Findings about the data")
        for finding in findings:
            page.paragraph(finding)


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


def _by_item(page: Page, sentences: dict[str, str]) -> None:
    """Each sentence once, with the items that it is true of."""
    for sentence in dict.fromkeys(sentences.values()):
        items = [item for item, text in sentences.items() if text == sentence]
        page.paragraph(
            sentence if len(items) == len(sentences) else f"For {named('item', items)}: {sentence}"
        )


def _grade_changes(book: Book, analysis: Analysis) -> None:
    def blocks() -> Blocks:
        for name in summary.schemes_in_order(analysis):
            who = examinees.moving(analysis, name)
            for rows in slices(len(who)):
                table = examinees.moves(analysis, name, who[rows])
                about = {"scheme": name, "standing": verdict.standing(analysis, name)}
                keys = {key: repeated(text, len(table)) for key, text in about.items()}
                yield table.assign(**keys)[[*keys, *table.columns]]

    if any(comparison.changed for comparison in analysis.comparisons.values()):
        book.table_sheet("Grade changes", blocks, frozen_columns=3)
    else:
        why = "No scheme changes a grade." if analysis.exam.grades else "No cuts were set."
        Page(book, "Grade changes", _WIDTHS).paragraph(why)


def _flags(book: Book, analysis: Analysis) -> None:
    fit, page = analysis.fit, Page(book, "Flags", [18, 14, 12, 130])
    page.title("Flags on raters")
    _by_item(
        page, {item.name: flags.flag_sentence(analysis, item.name) for item in fit.sitting.items}
    )
    if len(table := flags.flag_table(analysis)):
        page.table(table)


def _raters(analysis: Analysis) -> pd.DataFrame:
    table = raters.estimates(analysis.fit)
    columns = list(dict.fromkeys([*_RATER_COLUMNS, *table.columns]))
    return _with_standing(table.reindex(columns=columns), analysis)


def _all_grades(analysis: Analysis) -> Blocks:
    kinds = ["composite", "grade"] if analysis.exam.grades else ["composite"]
    names = {"examinee": "examinee"}
    for scheme in [OPERATIONAL, *summary.schemes_in_order(analysis)]:
        suffix = "_(unsuitable)" if scheme in analysis.verdict.unsuitable else ""
        names |= {f"{scheme}_{kind}": f"{scheme}{suffix}_{kind}" for kind in kinds}
    if analysis.sitting.deduction is not None:
        names["deduction"] = "deduction"
    lacking, start = examinees.ungraded(analysis)["no_score_for"], 0
    for block in examinees.grades(analysis):
        table = block[list(names)].rename(columns=names).set_axis(block.index + start)
        yield table.assign(no_score_for=lacking) if len(lacking) else table
        start += len(block)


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


def _cross_tables(page: Page, analysis: Analysis) -> None:
    page.title("Examinees by operational and adjusted grade")
    for name in summary.schemes_in_order(analysis):
        page.heading(summary.scheme_label(name, analysis.verdict.unsuitable))
        page.paragraph(grades.change_sentence(analysis, name))
        table = grades.cross_table(analysis, name).add_prefix("To ")
        page.table(table.rename_axis("operational_grade").reset_index())
