"""Where one examinee stands: the grade that they are awarded, and why, in words."""

import math
from dataclasses import dataclass

from raterboard.analysis import Analysis
from raterboard.core.days import date_in_words
from raterboard.core.exam import Exam
from raterboard.core.wording import in_points, number
from raterboard.grading import final as bases
from raterboard.grading.cuts import NO_GRADE
from raterboard.grading.final import Final
from raterboard.report.details import details_of
from raterboard.report.exact import exactly


@dataclass(frozen=True)
class Standing:
    """An examinee's present grade, which is None if they have none, and a sentence on it."""

    grade: str | None
    sentence: str


def standing_of(analysis: Analysis, examinee: str) -> Standing | None:
    """For someone who is about to override the grade. None if there is no such examinee."""
    examinee = examinee.strip()
    (who,) = analysis.sitting.positions_of([examinee]).tolist()
    if who < 0:
        return None
    final = analysis.final
    name = " ".join([examinee, *(f"({text})" for text in details_of(analysis.sitting, who))])
    grade, marked, by_rule = (
        _label(final, g[who]) for g in (final.grade, final.marked, final.by_rule)
    )
    if math.isnan(final.composite[who]):
        composite = f"no composite, as {_why_none(final, who)}"
    else:
        composite = f"a composite of {_points(final, who)}"
    if grade is None:
        return Standing(None, f"{name} has no grade, and {composite}.")
    as_marked = f"{'also ' if marked == grade else ''}{marked} as marked"
    basis = {
        bases.OVERRIDDEN: f"by an override ({by_rule or 'no grade'} by the rules)",
        bases.NOT_LOWERED: f"kept because no grade is {lowered(analysis.exam)}",
        bases.ADJUSTED: f"after adjusting ({as_marked})",
        bases.CUTS_RESET: f"under the re-set cuts ({as_marked})",
        bases.AS_MARKED: "as marked",
    }[final.table(slice(who, who + 1))["basis"].iloc[0]]
    return Standing(grade, f"{name} has grade {grade}, {basis}, with {composite}.")


def outcome_of(analysis: Analysis, who: int) -> tuple[str, str]:
    """The headline of an appeal sheet, and the sentences under it."""
    final, sitting = analysis.final, analysis.sitting
    if math.isnan(final.composite[who]):
        sentences = [f"There is no composite, as {_why_none(final, who)}."]
    else:
        text = f"The composite, or total, is {_points(final, who)}"
        if sitting.deduction is not None and sitting.deduction[who]:
            text += f", after a deduction of {in_points(sitting.deduction[who])}"
        sentences = [f"{text}.", *_by_rule(final, who)]
    if final.late[who]:
        sentences.append("The script came after the approval, and was graded by the same rules.")
    grade = _label(final, final.grade[who])
    if final.overridden[who]:
        own = [o for o in analysis.decisions.overrides if o.examinee == sitting.examinees[who]]
        day, reason = date_in_words(own[-1].day), own[-1].reason
        sentences.append(f"On {day} the board set the grade to {grade}, for this reason: {reason}")
    return f"Grade {grade}" if grade else "No grade", " ".join(sentences)


def _by_rule(final: Final, who: int) -> list[str]:
    marked, by_rule = _label(final, final.marked[who]), _label(final, final.by_rule[who])
    if final.protected[who]:
        return [
            f"That alone would earn a worse grade than the {marked} that the marks earned as they "
            f"were given. No grade is {lowered(final.grader.exam)}, so the rules give {by_rule}."
        ]
    if marked == by_rule:
        return [f"By the rules, that earns {by_rule}."] if final.overridden[who] else []
    was = exactly(final.grader.operational.composites.exactly(who))
    if final.marked_composite(slice(who, who + 1))[0] == final.composite[who]:
        return [
            f"That earns {by_rule} under the re-set cuts. Under the first cuts it earned {marked}."
        ]
    return [
        f"That earns {by_rule}. Before the marks were adjusted it was {was}, and earned {marked}."
    ]


def composite_text(final: Final, who: int) -> str:
    """Exactly, unless an approval's record alone has it."""
    summed = final.results.composites.exactly(who)
    is_summed = abs(float(summed) - final.composite[who]) <= 1e-9
    return exactly(summed) if is_summed else number(round(float(final.composite[who]), 4))


def lowered(exam: Exam) -> str:
    """What "never lower a grade" rules out, in words that hold whichever way is good."""
    return "made worse" if exam.low_is_good else "lowered"


def _points(final: Final, who: int) -> str:
    text = composite_text(final, who)
    about = f" (about {final.composite[who]:.4f})" if "/" in text else ""
    return f"{text} {'point' if text == '1' else 'points'}{about}"


def _why_none(final: Final, who: int) -> str:
    if who in final.grader.sitting.waiting:
        return "a stopped rater's mark has yet to be replaced"
    is_withheld = who in final.grader.sitting.withheld
    return "a row of marks is in doubt" if is_withheld else "a part is missing"


def _label(final: Final, grade: int) -> str | None:
    return None if grade == NO_GRADE else final.grader.labels[grade]
