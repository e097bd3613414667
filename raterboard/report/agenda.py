"""What needs attention and what to do next, each with the page on which it is done."""

from dataclasses import dataclass

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, named
from raterboard.grading.results import OPERATIONAL
from raterboard.report.flags import flag_table
from raterboard.report.habits import NOT_ENOUGH
from raterboard.report.overview import DIFFERS, overview
from raterboard.report.overview_words import unflagged_but_further
from raterboard.report.remedies import remedies

_APPROVAL = "Overrides and approval"
# By the finding's code. Any other grave finding is dealt with on the Marks page.
_PAGES = {
    "approval-altered": "History",
    "review-void": "History",
    "settings-doubtful": "Settings",
    "awarded-differ": "Settings",
    "scale-unused": "Settings",
    "few-composites": "Settings",
    "allocation-not-random": "Settings",
    "probable-slips": "",  # the Summary lists them
    "levels-differ": "Linkage",
    "policy-unsuitable": "Decide",
    "override-idle": "Decide",
    "waiting-for-marks": "Marking",
    "stop-idle": "Marking",
    "open-alerts": "Marking",
    "changed-part-way": "Marking",
    "raters-untested": "Raters",
}


@dataclass(frozen=True)
class Entry:
    text: str
    page: str
    tab: str | None = None


def matters(analysis: Analysis) -> list[Entry]:
    """The grave findings, and then the flagged raters, unadjusted items and missing composites."""
    grave = (finding for finding in analysis.findings if finding.is_grave)
    found = [Entry(finding.text, _PAGES.get(finding.code, "Marks")) for finding in grave]
    if len(flagged := flag_table(analysis)["rater"].unique()):
        text = f"There is a flag on {named('rater', flagged, 3)}. {unflagged_but_further(analysis)}"
        found.append(Entry(text.strip(), "Raters"))
    outcome = analysis.fit.outcomes.get(analysis.verdict.recommended)
    if outcome and outcome.skipped:
        text = f"Adjusting leaves {named('item', outcome.skipped)} as marked."
        found.append(Entry(f"{text} {outcome.why_skipped}", "Linkage"))
    incomplete = ~analysis.grader.operational.composites.complete
    incomplete[analysis.sitting.waiting] = False
    if count := int(incomplete.sum()):
        text = f"A part is missing for {counted(count, 'examinee')}, so there is no composite."
        found.append(Entry(text, "Examinees"))
    return found


def what_went_unchecked(analysis: Analysis) -> str:
    """Why having no `matters` is no all-clear; empty if it is one."""
    found = overview(analysis)
    if not any(each.most_shared for each in found.standings.values()):
        return (
            "No rater's marks can be set against another's, or a seed's, so a fault would not "
            "have been seen. Second marks or seeds would allow that."
        )
    if unsure := len(found.who(DIFFERS, NOT_ENOUGH)):
        return (
            f"Nothing was found, but for {counted(unsure, 'rater')} the marks cannot show if a "
            "flag is due."
        )
    if analysis.verdict.kind == "cannot tell":
        return "Nothing was found, but these marks allow only some of the checks."
    return ""


def steps(analysis: Analysis) -> list[Entry]:
    """In the order in which they are best done. The texts hold none of the user's."""
    verdict, sitting, approval = analysis.verdict, analysis.sitting, analysis.decisions.approval
    has_grades, is_open = bool(analysis.exam.grades), approval is None
    is_adopted = analysis.exam.policy.scheme != OPERATIONAL
    could_be_random = not (sitting.dealt_at_random or analysis.fit.yardstick.dealing.against)
    has_single_marks = any((i.on_same_essay(i.sampled) == 1).any() for i in sitting.items)
    options = remedies(analysis)
    candidates = [
        (
            is_open and analysis.fit.watch.open_alerts(),
            Entry("Look at the alerts", "Marking"),
        ),
        (len(sitting.waiting), Entry("Replace the stopped marks", "Marking")),
        (
            is_open and any(map(len, analysis.fit.screening.slips.values())),
            Entry("Correct the slips", "Marks"),
        ),
        (not has_grades, Entry("Set the grades and cuts", "Settings")),
        (
            is_open and verdict.second_marks and has_single_marks,
            Entry("Have a sample marked twice", "Decide", "Second marks"),
        ),
        (
            is_open and verdict.second_marks and could_be_random,
            Entry("Say if dealing was random", "Settings"),
        ),
        (
            is_open and verdict.recommended != OPERATIONAL and not is_adopted,
            Entry("Adopt the scheme", "Decide", "Policy"),
        ),
        (
            options and options.remarks,
            Entry("Choose re-marks", "Decide", "Re-marking"),
        ),
        (is_open and has_grades, Entry("Approve the grades", "Decide", _APPROVAL)),
        (analysis.final.counts.late, Entry("Release the late grades", "Decide", _APPROVAL)),
        (True, Entry("Download the results", "Decide", "Downloads")),
    ]
    return [entry for applies, entry in candidates if applies]
