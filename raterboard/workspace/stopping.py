"""The edits that stop a rater, and that lift a stop."""

from dataclasses import replace

from raterboard.core.exam import Stop
from raterboard.core.findings import InputError, Problem
from raterboard.core.wording import quoted
from raterboard.storage.store.work import Work
from raterboard.workspace.edits import Edit, set_exam


def stop(work: Work, new: Stop) -> Edit:
    """It takes the place of any earlier stop of that rater."""
    new = replace(new, reason=" ".join(new.reason.split()))
    if not new.reason:
        raise InputError(Problem("Stop", "A stop needs a reason.", "Give one for the record."))
    others = (each for each in work.exam.stopped if each.rater != new.rater)
    rest = ", grading from other raters' marks where there are any" if new.grade_from_rest else ""
    text = f"Stopped rater {quoted(new.rater)} {new.when}{rest}. The reason: {new.reason}"
    return _with_stops(work, (*others, new), text)


def lift(work: Work, old: Stop) -> Edit:
    others = tuple(each for each in work.exam.stopped if each != old)
    return _with_stops(work, others, f"Lifted the stop of rater {quoted(old.rater)}.")


def _with_stops(work: Work, stops: tuple[Stop, ...], text: str) -> Edit:
    return replace(set_exam(work, replace(work.exam, stopped=stops)), lines=(("settings", text),))
