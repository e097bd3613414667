"""Why the grades can be trusted, for the second page: their reliability, and who signed."""

from dataclasses import replace

from raterboard.core.wording import listed
from raterboard.export import measure
from raterboard.export.paper.subject import Subject
from raterboard.grading.approval.making import fingerprint_of
from raterboard.grading.results import OPERATIONAL
from raterboard.report import reliability, sign_off, wrong_grades

_NAME = 70  # millimetres


def reliability_sentences(subject: Subject) -> list[str]:
    analysis = subject.analysis
    headline = " ".join(reliability.headline(analysis))
    if reliability.reliability(analysis) is None:
        return [subject.names.about_items(headline, "These marks give no estimate of it.")]
    sentences = [
        headline,
        "Reliability runs from 0 to 1, and about two composites in three are within one standard "
        "error of what error-free marking would give.",
    ]
    tallies, moved = wrong_grades.tallies(subject.in_question), wrong_grades.POLICY
    if tallies and tallies[moved].moved:
        before, after = (round(tallies[name].wrong) for name in (OPERATIONAL, moved))
        which = "The decision should" if subject.is_decided else "Adjusting as advised would"
        change = f"take the number of wrong grades from about {before:,} to about {after:,}"
        same = f"leave the number of wrong grades at about {before:,}"
        sentences.append(f"{which} {same if before == after else change}.")
    return sentences


def signatures(subject: Subject) -> list[tuple[str, str]]:
    """A line for each step, whether or not it has been taken."""
    analysis, decisions = subject.analysis, subject.analysis.decisions

    def shown(text: str, width: float = _NAME) -> str:
        return measure.within(subject.names.private(text), width)

    if approval := decisions.approval:
        decisions = replace(decisions, approval=replace(approval, name=shown(approval.name)))
    if signed := decisions.second_signature:
        signed = replace(signed, name=shown(signed.name), comment=shown(signed.comment, 280))
        decisions = replace(decisions, second_signature=signed)
    prepared = shown(listed(sign_off.preparers(decisions), 3), 2 * _NAME)
    steps = {
        "Preparation": f"Prepared by {prepared}." if prepared else "No name is recorded.",
        "Review": sign_off.review_sentence(decisions)
        or "No second person has reviewed the grades.",
        "Approval": sign_off.approval_sentence(replace(analysis, decisions=decisions)),
    }
    if analysis.exam.grades:
        now = "" if approval else fingerprint_of(analysis.final, decisions)
        stated = sign_off.fingerprint_sentence(decisions) or f"The grades as they stand have {now}."
        steps["Fingerprint"] = f"{stated} This code changes if any grade does."
    return list(steps.items())
