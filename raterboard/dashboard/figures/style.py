"""What every figure shares: layout, and keeping users' text literal."""

import html
from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from raterboard.core.wording import shortened
from raterboard.report.colours import LENIENT, MUTED, SEVERE

# The browser puts the theme's chartCategoricalColors, light or dark, in the place of these.
INK, FAINT, NEUTRAL, PAPER = "#000001", "#000002", "#000003", "#000004"
SHADE = "rgba(240, 162, 2, 0.17)"
LENIENCY_SCALE = [[0, SEVERE], [0.5, NEUTRAL], [1, LENIENT]]
_LONGEST_LABEL, _OPENING = 28, 8  # characters


def literal(texts: Iterable[object]) -> list[str]:
    """Users' text, escaped so that Plotly does not read it as markup or as a formula."""
    return [html.escape(str(text), quote=False).replace("$", "&#36;") for text in texts]


def labels(texts: Iterable[str]) -> list[str]:
    """Users' text, short enough for an axis. Texts that differ get labels that differ."""
    texts = list(texts)
    alike: dict[str, list[str]] = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike[shortened(text, _LONGEST_LABEL)].append(text)
    shown, taken = {}, Counter[str]()
    for start, group in alike.items():
        for text in group:
            label = start if len(group) == 1 else _where_it_differs(text, group)
            taken[label] += 1
            shown[text] = label if taken[label] == 1 else f"{label} ({taken[label]})"
    return literal(shown[text] for text in texts)


def _where_it_differs(text: str, group: list[str]) -> str:
    """The text's opening, and then from the word at which it parts from the rest of the group."""
    line = " ".join(text.split())
    if len(line) <= _LONGEST_LABEL:
        return line
    shared = len(commonprefix([" ".join(each.split()) for each in group]))  # noqa: RUF071
    start = max(line.rfind(" ", 0, shared) + 1, shared - _OPENING)
    return f"{line[:_OPENING].rstrip()}…{shortened(line[start:], _LONGEST_LABEL - _OPENING - 1)}"


def ticks(texts: Iterable[str]) -> dict[str, Any]:
    """An axis with a label at 0, 1, 2…, so that Plotly never takes "007" for the number 7."""
    shown = labels(texts)
    return {"tickvals": list(range(len(shown))), "ticktext": shown, "zeroline": False}


def finished(figure: go.Figure, height: int, x: str = "", y: str = "") -> go.Figure:
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 40, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        font={"size": 13},
    )
    if x:
        figure.update_xaxes(title=x)
    if y:
        figure.update_yaxes(title=y)
    return figure


def segments(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> go.Scatter:
    """Many separate lines as one trace."""
    gaps = np.full(np.shape(x0), np.nan)
    x, y = (np.array([a, b, gaps], np.float32).T.ravel() for a, b in ((x0, x1), (y0, y1)))
    return go.Scatter(x=x, y=y, mode="lines", hoverinfo="skip", showlegend=False)


def diagonal(low: float, high: float) -> go.Scatter:
    return go.Scatter(
        x=[low, high],
        y=[low, high],
        mode="lines",
        line={"color": MUTED, "dash": "dash", "width": 1},
        hoverinfo="skip",
        showlegend=False,
    )
