"""The Grades page."""

from raterboard.analysis import Analysis
from raterboard.dashboard import going
from raterboard.dashboard.views.grades import boundaries, reliability, schemes

_TABS = {"Schemes": schemes.show, "Reliability": reliability.show, "Boundaries": boundaries.show}


def show(analysis: Analysis) -> None:
    label, place = going.tabs("Grades", list(_TABS))
    with place:
        _TABS[label](analysis)
