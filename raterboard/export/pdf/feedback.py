"""A one-page sheet for each rater, which names no colleague."""

from collections.abc import Sequence

from raterboard.analysis import Analysis
from raterboard.core.wording import counted, listed, quoted, shortened
from raterboard.core.work import Progress, silently
from raterboard.export.names import file_name
from raterboard.export.outline import Outline
from raterboard.export.pdf.charts import paired_bars
from raterboard.export.pdf.document import typeset
from raterboard.raters import flags
from raterboard.raters.habits import too_many_raters
from raterboard.raters.thresholds import LEAST_ESSAYS
from raterboard.report import colours, habits
from raterboard.report.profiles import OTHERS, Profile, by_item, profiles_of
from raterboard.report.raters import OWN
from raterboard.report.rubrics import with_halo
from raterboard.watching.words import in_brief

_MOST_ITEMS, _MOST_BANDS = 5, 10
_LONGEST_ITEM, _LONGEST_ID = 24, 30
_POINTS = {
    flags.LENIENT: (
        "Your marks tended to be {lenient} than your colleagues'.",
        "It may help to check that an essay meets all of a level before awarding it.",
    ),
    flags.SEVERE: (
        "Your marks tended to be {severe} than your colleagues'.",
        "It may help to look again at what the mark scheme is willing to credit.",
    ),
    flags.ERRATIC: (
        "Your marks differed from your colleagues' more than is usual, in both directions.",
        "Re-reading the essays below beside the mark scheme may show why.",
    ),
    flags.NARROW: (
        "You used less of the scale than your colleagues.",
        "Please feel free to give high and low marks where the work earns them.",
    ),
    flags.DRIFT: (
        "Your standard moved during the marking.",
        "Starting each day with an example essay can help to hold it steady.",
    ),
    flags.UNEVEN: (
        "Your marks for one group of examinees were out of step with your marks for the rest.",
        "It may help to check that nothing outside the mark scheme is swaying a mark.",
    ),
}
_ONE_POINT = "One point to consider"
_WAYS = {  # by the item's sign
    1: {"lenient": "higher", "severe": "lower"},
    -1: {"lenient": "more generous", "severe": "more severe"},
}
_GENTLY = {
    habits.NO_CONCERN: "In line",
    habits.NOT_ENOUGH: "Cannot yet tell",
    habits.NOT_FLAGGED: "Nothing stands out",
}


def feedback_sheets(analysis: Analysis, progress: Progress = silently) -> dict[str, bytes]:
    """Every rater's PDF, by its file name."""
    sheets, names = {}, sheet_names(analysis)
    for done, (rater, name) in enumerate(names.items()):
        progress(done / len(names), "Writing feedback sheets")
        sheets[name] = feedback_sheet(analysis, rater)
    return sheets


def sheet_names(analysis: Analysis) -> dict[str, str]:
    """The file name of each rater who gets a sheet: not pooled codes, nor pure adjudicators."""
    raters = {
        rater
        for item in analysis.sitting.items
        for rater, judged in zip(item.raters, item.judged, strict=True)
        if judged
    }
    return {rater: file_name("feedback", rater, ".pdf") for rater in sorted(raters)}


def feedback_sheet(analysis: Analysis, rater: str) -> bytes:
    own = sorted(
        profiles_of(analysis, rater).values(),
        key=lambda profile: (-len(profile.flags), -profile.essays),
    )
    own = [profile for profile in own if profile.found.item.judged[profile.rater]] or own
    main, exam = own[0], shortened(analysis.exam.name, 80)
    document = Outline("Feedback on your marking", exam, numbered=False)
    document.title("Feedback on your marking")
    document.paragraph(f"For rater {quoted(rater)}. Thank you for your work on this exam.")
    document.callout(*_message(own, rater in with_halo(analysis.fit)))

    named = len(analysis.sitting.items) > 1
    document.heading(f"Item {shortened(main.item, _LONGEST_ITEM)}" if named else "In figures")
    facts = {}
    for comment in habits.comments(main.found, main.rater, to_rater=True):
        assessment = _GENTLY.get(comment.assessment, "Worth a look")
        facts[f"{comment.habit}: {assessment.lower()}"] = comment.text
    if facts:
        document.facts(facts)
    document.small(
        f"{main.basis} The typical rater is the middle one, and an interval is the range in which "
        "the true figure probably lies. Straying is what is left after any steady difference."
    )
    if len(own) > 1:
        _items(document, own)
    elif main.essays >= LEAST_ESSAYS:
        document.heading("Your use of the scale")
        shares = main.scale_use(_MOST_BANDS).rename(columns={OWN: "You"})
        fills = {"You": colours.INK, OTHERS: colours.FAINT}
        paired_bars(document, shares, fills, "Share of the marks at each score (%)")
    if len(widest := main.disagreements()):
        item = f" on item {shortened(main.item, _LONGEST_ITEM)}" if named else ""
        document.heading(f"Where you differed most{item}")
        document.table(
            widest.assign(examinee=[shortened(e, _LONGEST_ID) for e in widest["examinee"]])
        )
        document.small("All raters differ at times, and a difference does not show who was right.")
    return typeset(document)


def _raised(own: Sequence[Profile]) -> list[str]:
    return [flag for flag in _POINTS if any(flag in profile.flags for profile in own)]


def _message(own: Sequence[Profile], has_halo: bool) -> tuple[str, str]:
    if raised := _raised(own):
        # With many points the advice would push the sheet on to a second page.
        words = [" ".join(_POINTS[flag][: 2 if len(raised) < 3 else 1]) for flag in raised]
        title = _ONE_POINT if len(raised) == 1 else "Some points to consider"
        if len(own) > 1:
            title += f", on {sum(bool(profile.flags) for profile in own)} of your {len(own)} items"
        return title, " ".join(words).format(**_WAYS[own[0].found.item.sign])
    if alerts := own[0].alerts:
        return (
            _ONE_POINT,
            f"The daily checks found your marks {in_brief(alerts)}. It may help to go through "
            "some example essays beside the mark scheme.",
        )
    if has_halo:
        return (
            _ONE_POINT,
            "You scored the criteria of a script more alike than your colleagues did. It may help "
            "to judge each criterion on its own, whatever the script's overall standard.",
        )
    if all(profile.assessment == habits.NO_CONCERN for profile in own):
        return (
            "In line with your colleagues",
            "The comparisons that we could make raise no concern.",
        )
    if any(too_many_raters(profile.found.marks) for profile in own):
        return (
            "Your marking was not fully tested",
            "There were too many raters to compare. This is no criticism of your marking.",
        )
    return (
        "Not enough evidence for a full picture",
        "Nothing stands out clearly, but the comparisons do not settle every point. This is no "
        "criticism of your marking.",
    )


def _items(document: Outline, own: Sequence[Profile]) -> None:
    document.heading("Item by item")
    shown, rest = own[:_MOST_ITEMS], own[_MOST_ITEMS:]
    table = by_item(shown).drop(columns="margin", errors="ignore")
    document.table(
        table.assign(
            item=[shortened(profile.item, _LONGEST_ITEM) for profile in shown],
            assessment=[_GENTLY.get(profile.assessment, profile.assessment) for profile in shown],
        )
    )
    if rest:
        raised = _raised(rest)
        points = f"The points there: {listed(raised)}." if raised else "Nothing stands out there."
        document.small(f"You marked {counted(len(rest), 'more item')}. {points}")
