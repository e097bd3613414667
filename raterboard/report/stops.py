"""The raters who are stopped, their scripts, and the examinees who are waiting."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.days import iso
from raterboard.core.exam import Stop
from raterboard.core.item import Role
from raterboard.core.sitting import Sitting
from raterboard.core.wording import counted, quoted
from raterboard.intake.stops import NOT_NEEDED, WAITING
from raterboard.intake.values import squeezed
from raterboard.plans.replacing import replacement_marks


def stop_sentence(analysis: Analysis, stop: Stop) -> str:
    """Who, from when and why, and how many of their scripts still wait."""
    own = _marks_of(analysis.sitting, stop)
    why = f" ({stop.reason.rstrip('.')})" if stop.reason else ""
    text = f"Rater {quoted(stop.rater)} is stopped {stop.when}{why}."
    out = own["examinee"][own["state"] != NOT_NEEDED].nunique()
    waiting = own["examinee"][own["state"] == WAITING].nunique()
    if not out:
        return f"{text} That leaves out {counted(len(own), 'mark')}, and no script needs another."
    done = f"{out - waiting:,} {'has' if out - waiting == 1 else 'have'} another mark by now"
    rest = f"{waiting:,} {'is' if waiting == 1 else 'are'}" if waiting else "none is"
    return f"{text} Of the {counted(out, 'script')} that lost a mark, {done}, and {rest} waiting."


def stop_sentences(analysis: Analysis) -> list[str]:
    return [stop_sentence(analysis, stop) for stop in analysis.exam.stopped]


def stop_facts(analysis: Analysis) -> list[dict[str, str | None]]:
    """For `summary.json`."""
    return [
        {
            "rater": s.rater,
            "from": None if s.first_day is None else iso(s.first_day),
            "reason": s.reason,
        }
        for s in analysis.exam.stopped
    ]


def share_back(analysis: Analysis) -> float:
    """From 0 to 1, of all the marks that have to be replaced."""
    state = analysis.sitting.stopped["state"]
    out = state[state != NOT_NEEDED]
    return float((out != WAITING).mean()) if len(out) else 1.0


def waiting_table(analysis: Analysis) -> pd.DataFrame:
    """`waiting.csv`: each essay that waits, who had marked it, and who might mark it again."""
    stopped, key = analysis.sitting.stopped, ["examinee", "item"]
    was = stopped[stopped["state"] == WAITING].drop_duplicates(key)
    was = was[[*key, "rater"]].rename(columns={"rater": "stopped_rater"}).astype("str")
    return replacement_marks(analysis).merge(was, on=key)[[*key, "stopped_rater", "rater"]]


def waiting_sentence(analysis: Analysis) -> str:
    """Empty if nobody is."""
    if not (count := len(analysis.sitting.waiting)):
        return ""
    return (
        f"{counted(count, 'examinee')} {'is' if count == 1 else 'are'} waiting for a stopped "
        "rater's mark to be replaced, and cannot be graded until it is."
    )


def note_for(sitting: Sitting, examinee: str) -> list[str]:
    """For an appeal sheet, which names no rater."""
    own = sitting.stopped[sitting.stopped["examinee"] == examinee]
    own = own[own["role"] != Role.CHECK]
    if own.empty:
        return []
    text = "A mark was left out, because the board had stopped its rater."
    return [f"{text} A new one is awaited." if (own["state"] == WAITING).any() else text]


def is_double_marked(sitting: Sitting) -> bool:
    """Some essay has several marks that count, so that it could be graded without one."""
    return any((item.on_same_essay(item.operational) > 1).any() for item in sitting.items)


def _marks_of(sitting: Sitting, stop: Stop) -> pd.DataFrame:
    names = [
        name for name in sitting.stopped["rater"].unique() if squeezed(name) == squeezed(stop.rater)
    ]
    return sitting.stopped[sitting.stopped["rater"].isin(names)]
