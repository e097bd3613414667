"""The chart of how raters treat a group."""

import pandas as pd
import plotly.graph_objects as go

from raterboard.dashboard.figures import style
from raterboard.dashboard.figures.raters import intervals
from raterboard.report import colours, groups, habits

_MARKERS = {
    groups.EVEN: {"color": colours.MUTED, "symbol": "circle"},
    habits.NOT_ENOUGH: {"color": colours.MUTED, "symbol": "circle-open"},
    groups.ELSEWHERE: {"color": style.INK, "symbol": "circle"},
    groups.UNEVEN: {"color": colours.DOWN, "symbol": "diamond"},
}


def differences(table: pd.DataFrame) -> go.Figure:
    """Each rater's difference on one group with its 95% interval, the harshest on top."""
    return intervals(
        table.rename(columns={"group_difference": "value", "scripts_compared": "n"}),
        _MARKERS,
        "scripts",
        "Difference (points): harsher on this group to the left, easier to the right",
        "the harshest",
    )
