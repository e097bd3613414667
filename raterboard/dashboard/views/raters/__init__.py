"""The Raters page: everyone over the whole script, or the one rater who has been opened."""

from raterboard.analysis import Analysis
from raterboard.dashboard import going
from raterboard.dashboard.views.raters import everyone, item, profile, rubric, statistics
from raterboard.report.overview import overview
from raterboard.report.rubrics import rubrics


def show(analysis: Analysis) -> None:
    rater = going.opened_rater()
    if rater and rater in overview(analysis).standings:
        profile.show(analysis, rater)
        return
    tabs = {"Whole script": everyone.show}
    if rubrics(analysis.fit):
        tabs["Rubric"] = rubric.show
    tabs["By item" if len(analysis.sitting.items) > 1 else "By scheme"] = item.show
    tabs["Statistics"] = statistics.show
    label, place = going.tabs("Raters", list(tabs))
    with place:
        tabs[label](analysis)
