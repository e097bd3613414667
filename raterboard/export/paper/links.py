"""The appendices on how the raters are linked, and on how well each team agrees."""

import pandas as pd

from raterboard.core.wording import counted, named
from raterboard.export.outline import Outline
from raterboard.export.paper.network import network
from raterboard.export.paper.subject import Subject
from raterboard.raters.thresholds import LEAST_ESSAYS
from raterboard.report import summary, teams
from raterboard.report.linkage import Linkage, linkage_of
from raterboard.report.parts import main_parts
from raterboard.report.team_fit import ranked_teams, worst_first

_MOST_GRAPHS = 3
_MOST_TEAMS = 8
_TEAM_TITLES = {
    "essays": "Scripts shared",
    "difference": "Mean difference (points)",
    "difference_after": "Mean difference after (points)",
}


def linkage(paper: Outline, subject: Subject) -> None:
    paper.paragraph(
        "A team is two raters who marked some of the same scripts. Raters can be compared directly "
        "only if a chain of teams links them, or if they marked the same seeds, which are scripts "
        "that many raters are given as a test."
    )
    sets = _items_by_raters(subject)
    if not any(len(each.teams) for linkages in sets for each in linkages):
        paper.paragraph("This sitting has no teams, so there is no graph to draw.")
    for linkages in sets[:_MOST_GRAPHS]:
        fullest = max(linkages, key=lambda each: len(each.teams))
        sentence = fullest.sentence
        if len(subject.analysis.sitting.items) > 1:
            sentence = f"On {_items(subject, [fullest])}: {sentence}"
        if others := [each for each in linkages if each is not fullest]:
            sentence += f" Much the same raters marked {_items(subject, others)}"
            weaker = [each for each in others if _breaks(each) > _breaks(fullest)]
            sentence += (
                f", with fewer of them linked on {_items(subject, weaker)}." if weaker else "."
            )
        if len(fullest.teams):
            paper.caption(sentence)
            network(paper, fullest, subject.names)
        else:
            paper.paragraph(sentence)
    if rest := [each for linkages in sets[_MOST_GRAPHS:] for each in linkages]:
        paper.paragraph(f"The workbook's summary describes the links on {_items(subject, rest)}.")


def _items(subject: Subject, linkages: list[Linkage]) -> str:
    return named("item", [subject.names.item(each.item.name) for each in linkages], 4)


def _breaks(linkage: Linkage) -> int:
    return linkage.group_count + len(linkage.alone)


def _items_by_raters(subject: Subject) -> list[list[Linkage]]:
    """Items that share most of their raters need only one graph between them."""
    fit, sets = subject.analysis.fit, list[list[Linkage]]()
    for item in fit.sitting.items:
        own = set(item.raters)
        for linkages in sets:
            theirs = set(linkages[0].item.raters)
            if len(own & theirs) > len(own | theirs) / 2:
                linkages.append(linkage_of(fit, item.name))
                break
        else:
            sets.append([linkage_of(fit, item.name)])
    return sets


def team_fit(paper: Outline, subject: Subject) -> None:
    analysis, fit = subject.analysis, subject.analysis.fit
    adopted = [analysis.exam.policy.scheme] if subject.adjusts else []
    schemes = [
        name for name in adopted + summary.suitable_schemes(analysis) if name in fit.outcomes
    ]
    if not schemes or not any(len(overlap.teams) for overlap in fit.evidence.overlap.values()):
        return
    paper.paragraph(
        "Adjusting assumes that a rater keeps one standard, whoever their partner is.",
        _one_standard(subject),
    )
    table, is_several = ranked_teams(fit, schemes[0]), len(main_parts(fit)) > 1
    if table.empty:
        paper.paragraph(f"No team shares the {LEAST_ESSAYS} scripts that it takes to judge one.")
        return
    table = table.drop_duplicates(["rater_1", "rater_2"])
    caption = (
        f"The teams that fit worst, of the {len(table):,} that share {LEAST_ESSAYS} scripts or "
        f"more, before and after adjusting with {summary.scheme_label(schemes[0])}:"
    )
    paper.caption(caption)
    shown = _shown_teams(subject, table)
    paper.table(shown if is_several else shown.drop(columns="item"), _TEAM_TITLES)
    paper.note(
        "The difference is the first rater's mark less the second's, which adjusting should bring "
        "near 0. Points off is that difference or, if it is clearer, the typical gap that comes "
        "of one rater's spreading marks more widely. "
        "The order is by the evidence that a misfit is more than chance."
        + (" Each team is shown on its worst item." if is_several else "")
        + (" Items scored in one reading are added up." if fit.yardstick.bundles else "")
    )


def _shown_teams(subject: Subject, table: pd.DataFrame) -> pd.DataFrame:
    """The more generous rater comes first, so that the order says nothing about hidden names."""
    table = subject.names.table(table, safe=["team_fit"])
    is_tied = table["difference"].abs() < 1e-9
    swap = (table["difference"] < 0).where(~is_tied, table["rater_1"] > table["rater_2"])
    table.loc[swap.to_numpy(), ["rater_1", "rater_2"]] = table[swap.to_numpy()][
        ["rater_2", "rater_1"]
    ].to_numpy()
    table.loc[swap.to_numpy(), ["difference", "difference_after"]] *= -1
    table = worst_first(table.sort_values(["rater_1", "rater_2"])).head(_MOST_TEAMS)
    figures = ["essays", "difference", "difference_after", "misfit", "team_fit"]
    return table[["rater_1", "rater_2", "item", *figures]].round(9)


def _one_standard(subject: Subject) -> str:
    tests = {name: o.fit_test() for name, o in subject.analysis.fit.evidence.overlap.items()}
    p = {name: test.p for name, test in tests.items() if not isinstance(test, str)}
    if not p:
        return "These marks allow no test of that."
    # Among many items, one or two would fail by chance.
    failed = [subject.names.item(name) for name in p if p[name] * len(p) < teams.SIGNIFICANT]
    if failed:
        where = f" on {named('item', failed)}" if len(tests) > 1 else ""
        return f"Some raters seem to mark differently from one team to another{where}."
    where = (
        f", on the {counted(len(p), 'item')} that could be tested" if len(p) < len(tests) else ""
    )
    return f"Nothing in the marks speaks against that{where}."
