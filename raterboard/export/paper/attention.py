"""What needs attention, in a sentence or two for each matter."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from raterboard.assumptions.checks import failures
from raterboard.assumptions.slips import NO_SLIPS
from raterboard.core.findings import Finding
from raterboard.core.wording import counted, listed, named
from raterboard.export import measure
from raterboard.export.outline import Outline
from raterboard.export.paper import evenness
from raterboard.export.paper.checks import grave_findings
from raterboard.export.paper.names import in_order
from raterboard.export.paper.subject import Appendix, Subject
from raterboard.grading.cuts import NO_GRADE
from raterboard.raters.untested import untested_items
from raterboard.report import assumptions, habits, stops
from raterboard.report.flags import kinds_of_flag
from raterboard.watching.words import in_brief

_MOST_NAMED = 3
_STOPS = "Stopped raters"
LINE = 125  # millimetres, beside a matter's title


@dataclass(frozen=True)
class Matter:
    title: str
    text: str
    where: str  # the sentence that points to an appendix


@dataclass
class Matters:
    """Those that are `pressing`, and a sentence on each that was looked into and is not."""

    letters: Mapping[Appendix, str]
    pressing: list[Matter] = field(default_factory=list)
    quiet: dict[str, str] = field(default_factory=dict)  # by title
    unchecked: dict[str, str] = field(default_factory=dict)  # why each check could not be made

    def press(self, title: str, text: str, appendix: Appendix) -> None:
        letter = self.letters.get(appendix)
        self.pressing.append(Matter(title, text, f"See Appendix {letter}." if letter else ""))


def matters(subject: Subject, letters: Mapping[Appendix, str]) -> Matters:
    found = Matters(letters)
    for look in (_stops, _alerts, _slips, _groups, _flags, _ungraded, _findings):
        look(found, subject)
    return found


def write(page: Outline, found: Matters, most: int, lines: int, is_roomy: bool) -> None:
    page.heading("What needs attention")
    shown = found.pressing if len(found.pressing) <= most else found.pressing[: most - 1]
    width = lines * LINE - 28  # less the room for `where`
    rows = [(m.title, f"{measure.within(m.text, width, 10)} {m.where}".strip()) for m in shown]
    if rest := found.pressing[len(shown) :]:
        rows.append((f"{len(rest):,} more", f"The appendices have the rest: {titles_of(rest)}."))
    if rows:
        page.points(rows)
    else:
        page.paragraph(_with_nothing_pressing(found))
    others = {"What could not be checked": found.unchecked, "What else was checked": found.quiet}
    if is_roomy:
        for heading, sentences in others.items():
            if sentences:
                page.heading(heading)
                page.points(list(sentences.items()))
    else:
        text = " ".join([*found.unchecked.values(), *found.quiet.values()])
        page.paragraph(measure.within(text, 5 * measure.WIDTH))


def _with_nothing_pressing(found: Matters) -> str:
    if not found.unchecked:
        return "Nothing was found that needs the board's attention."
    if found.quiet.keys() <= {_STOPS}:
        return "These marks allow no check of the raters, so a fault would not have been seen."
    return "The checks that these marks allow found nothing, but not every check could be made."


def titles_of(pressing: Iterable[Matter]) -> str:
    return listed(dict.fromkeys(matter.title.lower() for matter in pressing), 6)


def _raters(subject: Subject, raters: Iterable[str]) -> str:
    names = sorted(set(map(subject.names.rater, raters)), key=in_order)
    return named("rater", names) if len(names) <= 5 else counted(len(names), "rater")


def _stops(found: Matters, subject: Subject) -> None:
    if stopped := [stop.rater for stop in subject.analysis.exam.stopped]:
        waiting = stops.waiting_sentence(subject.analysis) or "Nobody is waiting for a new mark."
        text = f"{waiting} The board has stopped {_raters(subject, stopped)}."
        found.press(_STOPS, text, Appendix.RATERS)
    else:
        found.quiet[_STOPS] = "No rater was stopped."


def _alerts(found: Matters, subject: Subject) -> None:
    watch = subject.analysis.fit.watch
    if by_rater := watch.open_alerts():
        cases = [f'"{subject.names.rater(r)}" ({in_brief(own)})' for r, own in by_rater.items()]
        text = (
            f"The day-by-day check finds {counted(len(cases), 'rater')} still out of line: "
            f"{listed(cases, _MOST_NAMED)}."
        )
        found.press("Open alerts", text, Appendix.RATERS)
    if earlier := {alert.rater for alert in watch.alerts} - set(by_rater):
        text = (
            f"The day-by-day check raised an alert, now closed, on {_raters(subject, earlier)}. "
            "Marks given meanwhile still count, unless the rater was stopped."
        )
        found.press("Earlier alerts", text, Appendix.RATERS)
    if not watch.judges_anyone:
        found.unchecked["Alerts"] = "There are too few dated marks to check the raters day by day."
    elif not watch.alerts:
        found.quiet["Alerts"] = "The day-by-day check of the raters raised no alert."


def _slips(found: Matters, subject: Subject) -> None:
    if count := sum(map(len, subject.analysis.fit.screening.slips.values())):
        text = (
            f"{counted(count, 'mark')} may have been mistyped. None has been corrected, so each "
            "should be checked against its script."
        )
        found.press("Probable slips", text, Appendix.CHECKS)
    elif assumptions.outcomes(subject.analysis)[NO_SLIPS.code] == "passed":
        found.quiet["Slips"] = "No mark stands out as mistyped."
    else:
        found.unchecked["Slips"] = "These marks allow no check for mistyped ones."


def _groups(found: Matters, subject: Subject) -> None:
    if subject.analysis.evenness.flagged:
        found.press("Uneven treatment", evenness.headline(subject), Appendix.GROUPS)
    elif subject.analysis.evenness.table.empty:
        found.unchecked["Groups"] = evenness.headline(subject)
    else:
        found.quiet["Groups"] = evenness.headline(subject)


def _flags(found: Matters, subject: Subject) -> None:
    if len(subject.flags):
        found.press("Flagged raters", _who_is_flagged(subject), Appendix.RATERS)
        return
    profiles = subject.analysis.profiles().values()
    if not any(each.essays.any() for each in profiles):
        found.unchecked["Flags"] = "No rater's marks can be set against another's, or a seed's."
        return
    if untested_items(subject.analysis.profiles()):
        return  # a grave finding says so
    unsure = {
        each.item.raters[rater]
        for each in profiles
        for rater in np.flatnonzero(each.item.judged).tolist()
        if habits.assessment(each, rater) == habits.NOT_ENOUGH
    }
    thin = f", though for {len(unsure):,} the evidence is too thin to clear them" if unsure else ""
    found.quiet["Flags"] = f"No rater is flagged for a habit that runs through their marking{thin}."


def _who_is_flagged(subject: Subject) -> str:
    table, items = subject.flags, len(subject.analysis.sitting.items)
    why = [
        f"{_raters(subject, raters)} {words}"
        for flag, words in kinds_of_flag(subject.analysis.exam.sign).items()
        if len(raters := table["rater"][table["flag"] == flag])
    ]
    count, most = table["rater"].nunique(), table.groupby("rater")["item"].nunique().max()
    who = f"{counted(count, 'rater')} {'is' if count == 1 else 'are'} flagged"
    if most < items:  # or a rater who is high on one item and low on another would seem to be both
        on = "one" if most == 1 else f"no more than {most}"
        who += f"{'' if count == 1 else ', each'} on {on} of the {items:,} items"
    return f"{who}: {'; '.join(why)}."


def _ungraded(found: Matters, subject: Subject) -> None:
    analysis = subject.analysis
    ungraded = analysis.final.grade == NO_GRADE
    ungraded[analysis.sitting.waiting] = False
    if analysis.exam.grades and ungraded.any():
        text = (
            f"There is no grade for {counted(int(ungraded.sum()), 'examinee')}, as a part is "
            "missing or in doubt."
        )
        found.press("Missing grades", text, Appendix.CHECKS)


def _findings(found: Matters, subject: Subject) -> None:
    """They put all the other results in doubt, and so go first."""
    others, found.pressing = found.pressing, []
    grave = grave_findings(subject)
    for title, text in grave[:2]:
        found.press(title, text, Appendix.CHECKS)
    found.pressing += others
    for title, text in grave[2:]:
        found.press(title, text, Appendix.CHECKS)
    failed = failures(subject.analysis.case.checks)
    if doubted := [each.title for each in failed if not Finding(each.code, "").is_grave]:
        text = f"The marks speak against {counted(len(doubted), 'assumption')} behind the figures: "
        titles = (f'"{title.rstrip(".")}"' for title in doubted)
        found.press("Assumptions", f"{text}{listed(titles, _MOST_NAMED + 1)}.", Appendix.CHECKS)
