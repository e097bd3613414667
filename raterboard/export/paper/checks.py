"""The appendix on slips, findings and the checks of what the model assumes."""

from raterboard.assumptions.constant import STEADY
from raterboard.core.wording import counted
from raterboard.export.outline import Outline
from raterboard.export.paper.subject import Subject, first_rows, without_sole_item
from raterboard.report import assumptions, verdict

_MOST_SLIPS = 12
_MOST_FINDINGS = 15
# These have a part of the report to themselves.
_TOLD_ELSEWHERE = (
    "probable-slips", "open-alerts", "closed-alerts", "too-thin-for-alerts", "raters-stopped",
    "waiting-for-marks", "uneven-raters", "groups-unusable",
)  # fmt: skip
# By code: a title, and the finding in words that name nobody.
_GRAVE = {
    "approval-altered": ("Altered record", "The grades no longer match their approval."),
    "settings-doubtful": ("Doubtful settings", "The scales, weights or cuts may be wrong."),
    "awarded-differ": ("Grades in the file", "Some differ from the grades worked out here."),
    "levels-differ": ("Unlinked raters", "Raters who share no scripts mark at different levels."),
    "allocation-not-random": ("A false setting", "Scripts were not dealt at random, as stated."),
    "scale-unused": ("Unused scale", "No mark on some item comes near the top of its scale."),
    "few-composites": ("Missing parts", "Most examinees lack a part, and so have no composite."),
    "policy-unsuitable": ("Unsuitable scheme", "The policy's scheme does not suit these marks."),
    "override-idle": ("Unused override", "It is not applied, as its examinee or grade is gone."),
    "absent-but-marked": ("Absences", "An examinee is recorded as absent, but has a mark."),
    "withheld": ("Withheld grades", "An examinee has no grade while a row of marks is in doubt."),
    "rules-overturned": ("Marking rules", "A rule came too late to apply to some saved marks."),
    "raters-untested": ("Untested raters", "Some item has too many raters to test for flags."),
    "changed-part-way": (
        "Changed marking",
        "A rater's marking seems to have changed part-way, which no scheme can mend. If a reading "
        "bears that out, the scripts of those days should be marked again.",
    ),
}
_ANY_OTHER = "Check this first", "The full report has a warning that may name someone."
_OUTCOMES = {
    "alerted": "True of most raters, but see the alerts.",
    "passed": "Nothing speaks against it.",
    "failed": "Failed: the marks contradict it.",
}


def grave_findings(subject: Subject) -> list[tuple[str, str]]:
    """The title and text of each that puts the results in doubt."""
    found = []
    for finding in subject.analysis.findings:
        if finding.is_grave and finding.code not in _TOLD_ELSEWHERE:
            title, nameless = _GRAVE.get(finding.code, _ANY_OTHER)
            found.append((title, subject.names.private(finding.text, nameless)))
    return list(dict.fromkeys(found))


def checks(paper: Outline, subject: Subject) -> None:
    if grave := grave_findings(subject):
        paper.caption("These findings put the results in doubt until they are settled:")
        paper.points(grave)
    _slips(paper, subject)
    _assumptions(paper, subject)
    _other_findings(paper, subject)


def _slips(paper: Outline, subject: Subject) -> None:
    analysis = subject.analysis
    if len(slips := assumptions.suspects(analysis.fit)):
        table = without_sole_item(subject.names.table(slips, safe=["text"]), analysis)
        if not subject.names.are_shown:  # or their order would be that of the ids
            table = table.sort_values(list(table.columns))
        first_rows(paper, table, _MOST_SLIPS, "The marks that may be mistyped:", "Probable slips")


def _assumptions(paper: Outline, subject: Subject) -> None:
    analysis = subject.analysis
    text = f"{verdict.dealing_sentence(analysis.fit)} {assumptions.checks_sentence(analysis)}"
    outcomes = assumptions.outcomes(analysis)
    if analysis.fit.watch.alerts and outcomes[STEADY.code] == "passed":
        outcomes[STEADY.code] = "alerted"  # the check is of the raters as a whole
    found = [_OUTCOMES.get(outcome, "") for outcome in outcomes.values()]
    table = assumptions.checks_table(analysis).assign(found=found)
    table = table[table["found"] != ""]
    if table.empty:
        paper.paragraph(text)
        return
    paper.caption(text)
    paper.table(table)
    if untested := len(found) - len(table):
        paper.note(
            f"The marks allow no test of {counted(untested, 'other assumption')}. The workbook "
            'lists them all, on its sheet "Evidence".'
        )


def _other_findings(paper: Outline, subject: Subject) -> None:
    analysis = subject.analysis
    told = {*_TOLD_ELSEWHERE, "batches-differ"}
    findings = [each.text for each in analysis.findings if not (each.is_grave or each.code in told)]
    if not findings:
        return
    if not subject.names.are_shown:
        paper.paragraph("The full report has further notes, which may name people or files.")
        return
    paper.heading("Further notes on the marks")
    for text in findings[:_MOST_FINDINGS]:
        paper.paragraph(text)
    if len(findings) > _MOST_FINDINGS:
        paper.note(f"The workbook's summary has {len(findings) - _MOST_FINDINGS:,} more.")
