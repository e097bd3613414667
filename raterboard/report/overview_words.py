"""The sentences at the top of the Raters page."""

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, named, quoted
from raterboard.raters.untested import untested_items, untested_sentence
from raterboard.report import raters
from raterboard.report.flags import NONE_FLAGGED, flagged_sentence, unflagged_sentences
from raterboard.report.habits import NO_CONCERN, NOT_ENOUGH, OPEN_ALERT
from raterboard.report.overview import CLEARLY, DIFFERS, NEED_ACTION, STOPPED, overview

NONE_MORE_LENIENT = "These marks do not show that any rater is more lenient than another."


def leniency_sentence(analysis: Analysis) -> str:
    """Over the whole script, for the top of the page."""
    everyone = overview(analysis).table
    table = everyone.dropna(subset="leniency")
    if table.empty:
        return "No suitable scheme can estimate leniency here. Essays marked twice would allow it."
    if not table["leniency"].round(9).any():
        return NONE_MORE_LENIENT
    judged = table[table["reading"] != raters.TOO_FEW].sort_values("leniency")
    if len(judged) < 2:
        return f"Too few raters have the {raters.ENOUGH_TO_JUDGE} scripts that it takes to judge."
    harsh, kind = judged.iloc[0], judged.iloc[-1]
    text = (
        f"Over the whole script, rater {quoted(kind['rater'])} is the most lenient "
        f"({kind['leniency']:+z.2f} points) and rater {quoted(harsh['rater'])} the most severe "
        f"({harsh['leniency']:+z.2f})"
    )
    beyond = table[~table["leniency"].between(harsh["leniency"], kind["leniency"])]
    if len(beyond):
        furthest = beyond["leniency"].abs().sort_values(ascending=False, kind="stable").index
        text += (
            f", leaving aside {named('rater', beyond['rater'][furthest], 2)}, who "
            f"{'is' if len(beyond) == 1 else 'are'} further out but on fewer than "
            f"{raters.ENOUGH_TO_JUDGE} scripts"
        )
    if judged["low"].isna().all():
        return f"{text}."
    clear = int(judged["reading"].isin(CLEARLY).sum())
    enough = " who can be measured" if len(judged) < len(everyone) else ""
    return (
        f"{text}. Of the {counted(len(judged), 'rater')}{enough}, {clear or 'none'} "
        f"clearly {'differ' if clear > 1 else 'differs'} from the average."
    )


def unflagged_but_further(analysis: Analysis) -> str:
    """Why the rater who is furthest from the average has no flag; empty if there is no puzzle."""
    found = overview(analysis)
    table = found.table.assign(size=found.table["leniency"].astype(float).abs())
    is_flagged = [bool(found.standings[name].flags) for name in table["rater"]]
    is_clear = (table["low"] > 0) | (table["high"] < 0)
    is_further = table["size"] > table["size"][is_flagged].max()
    further = table[is_further & is_clear & table["standing"].isin([DIFFERS, NOT_ENOUGH])]
    if further.empty:
        return ""
    names = further.sort_values("size", ascending=False, kind="stable")["rater"]
    return (
        f"{named('Rater', names, 2)} {'is' if len(names) == 1 else 'are'} further from the "
        "average, but the evidence is not firm enough for a flag."
    )


def attention_sentence(analysis: Analysis) -> str:
    """Who has an alert, a stop, a flag or a halo; empty if nobody has."""
    found, parts = overview(analysis), []
    for word, one, several in (
        (OPEN_ALERT, "has an open alert", "have an open alert"),
        (STOPPED, "is stopped", "are stopped"),
    ):
        if names := found.who(word):
            parts.append(f"{named('Rater', names, 3)} {several if names[1:] else one}.")
    flags_of_each = [each.flags for each in found.standings.values()]
    if flagged := flagged_sentence(flags_of_each, analysis.exam.sign):
        parts.append(flagged)
    if halo := [name for name, each in found.standings.items() if each.halo]:
        parts.append(f"There is a halo in the marks of {named('rater', halo, 3)}.")
    return " ".join(parts)


def rest_sentence(analysis: Analysis) -> str:
    """About the raters who have no alert, stop or flag; empty if there are none."""
    found = overview(analysis)
    unsure, sound = len(found.who(DIFFERS, NOT_ENOUGH)), len(found.who(NO_CONCERN))
    parts = [] if found.who(*NEED_ACTION) else [NONE_FLAGGED]
    if items := untested_items(analysis.profiles()):
        return " ".join([*parts, untested_sentence(items)])
    return " ".join([*parts, *unflagged_sentences(sound, unsure, len(found.table))])
