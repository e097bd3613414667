"""One examinee's sheet for an appeal."""

from importlib.metadata import version

from raterboard.analysis import Analysis
from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import number, quoted
from raterboard.export.names import file_name
from raterboard.export.pdf.document import Document
from raterboard.grading.results import OPERATIONAL
from raterboard.report import final
from raterboard.report.applied import COMBINE_RULES
from raterboard.report.working import working

_SHORT = 14  # ratings, up to which the sheet has room for ordinary type


def appeal_name(examinee: str) -> str:
    return file_name("appeal", examinee, ".pdf")


def appeal_sheet(analysis: Analysis, examinee: str, name_raters: bool = False) -> bytes:
    if (sums := working(analysis, None, examinee)) is None:
        cause = f"No examinee has the id {quoted(examinee)}."
        raise InputError(Problem("Appeal sheet", cause, "Type it as it is in the file."))
    exam, ratings, lines = analysis.exam, sums.ratings, sums.lines
    if not name_raters:
        names = ratings["rater"][ratings["rater"] != ""].unique()
        hidden = {name: f"Rater {n}" for n, name in enumerate(names, start=1)}
        ratings = ratings.assign(rater=ratings["rater"].map(hidden))
    if exam.policy.scheme == OPERATIONAL:
        ratings = ratings.drop(columns=["adjustment", "adjusted_score"])
        lines = lines.drop(columns="as_adjusted")

    title = exam.name or "Examination"
    document = Document(title, f"{title} · Raterboard {version('raterboard')}", numbered=False)
    document.compact = len(ratings) > _SHORT
    document.title(f"How the result of {examinee} was reached")
    document.callout(*_outcome(analysis, sums.who, examinee))
    document.heading("The marks")
    document.table(ratings)
    if sums.notes:
        document.small(" ".join(sums.notes))
    rule = COMBINE_RULES[exam.combine or "mean"].lower()
    document.small(f"Where several marks count for one item: {rule}.")
    if exam.policy.scheme != OPERATIONAL and (ratings["role"] == "agreed").any():
        document.small("An agreed mark moves by the mean of its raters' adjustments.")
    document.heading("The sum: each score times its weight")
    document.table(lines)
    if exam.policy.scheme != OPERATIONAL:
        document.small(
            "A change is rounded to the smallest step in which this composite can move, so that "
            "an adjustment too small to see moves no grade. "
            "A rater with no estimate is not adjusted."
        )
    document.heading("The rules, which were the same for everyone")
    document.facts(final.policy_facts(analysis))
    approval = analysis.decisions.approval
    document.small(
        f"Approved by {approval.name} on {approval.day}." if approval else "Not yet approved."
    )
    return document.pdf()


def _outcome(analysis: Analysis, who: int, examinee: str) -> tuple[str, str]:
    result, grades = analysis.final, analysis.exam.grades
    composite = float(result.composite[who])
    text = f"The composite is {number(round(composite, 4))} points."
    if (deduction := analysis.sitting.deduction) is not None and deduction[who]:
        text = f"{text.removesuffix('.')}, after a deduction of {number(deduction[who])}."
    if not result.results.composites.complete[who]:
        text = "A part is missing, so there is no composite."
    if who in analysis.sitting.withheld:
        text = "A row of marks is in doubt, so there is no composite."
    if result.protected[who]:
        marked = number(round(float(analysis.results[OPERATIONAL].composites.values[who]), 4))
        harm = "make the grade worse" if analysis.exam.low_is_good else "lower the grade"
        text += f" That would {harm}, so the one for {marked} points as marked stands."
    if result.late[who]:
        text += " The script came after the approval, and got the adjustments frozen then."
    if result.overridden[who]:
        last = [each for each in analysis.decisions.overrides if each.examinee == examinee][-1]
        text += f" The board set this grade on {last.day}, for this reason: {last.reason}"
    grade = int(result.grade[who])
    return (f"Grade {grades.labels[grade]}" if grades and grade >= 0 else "No grade"), text
