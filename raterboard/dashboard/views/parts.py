"""What Linkage and Team fit share: choosing a part of the exam, and a line on each other part."""

from collections.abc import Callable, Sequence

import streamlit as st

from raterboard.analysis import Fit
from raterboard.dashboard import widgets
from raterboard.report.parts import Part, every_part, main_parts, phrase_for

Line = Callable[[Part], tuple[str, bool]]  # a sentence, and whether it needs attention
_MOST_LINES = 4  # beyond these, the lines that need no attention are folded away


def pick_part(fit: Fit) -> Part:
    """It opens on the first main part that has teams, and follows the user to the other page."""
    parts = {part.name: part for part in every_part(fit)}
    if len(parts) == 1:
        return main_parts(fit)[0]
    first = next((part for part in main_parts(fit) if len(part.overlap.teams)), main_parts(fit)[0])
    wanted = st.session_state.pop("opened item", None) or st.session_state.get("part")
    key = f"part {st.context.url} {list(parts)}"
    st.session_state[key] = st.session_state["part"] = wanted if wanted in parts else first.name
    name = st.selectbox(
        "Item",
        list(parts),
        key=key,
        width=240,
        help="Items that a rater scores in one reading, as on a rubric, are added up first.",
        on_change=lambda: st.session_state.update(part=st.session_state[key]),
    )
    return parts[name]


def lead(fit: Fit, part: Part, sentence: str) -> None:
    """The page's answer, which says what it is about wherever there is a choice."""
    widgets.lead(_on([part], sentence) if len(fit.sitting.items) > 1 else sentence)


def show_others(fit: Fit, shown: Part, line: Line) -> None:
    """A line on each of the other main parts."""
    lines = [(part, *line(part)) for part in main_parts(fit) if part is not shown]
    widgets.warning(*(_on([part], text) for part, text, is_urgent in lines if is_urgent))
    calm = [part for part, _, is_urgent in lines if not is_urgent]
    if len(calm) > _MOST_LINES:
        widgets.section("The other items", "other parts", lambda: _show(calm, line))
    else:
        _show(calm, line)


def show_criteria(fit: Fit, shown: Part, line: Line) -> None:
    """One click down, a line on each of the items in a total."""
    if shown.is_total:
        own = [part for part in every_part(fit) if not part.is_total]
        own = [part for part in own if part.items[0] in shown.items]
        widgets.section("Item by item", "criteria", lambda: _show(own, line))


def _show(parts: Sequence[Part], line: Line) -> None:
    """Parts of which the same is said share a line."""
    saying: dict[tuple[str, bool], list[Part]] = {}
    for part in parts:
        saying.setdefault(line(part), []).append(part)
    lines = [(_on(alike, text), is_urgent) for (text, is_urgent), alike in saying.items()]
    widgets.warning(*(text for text, is_urgent in lines if is_urgent))
    for text in (text for text, is_urgent in lines if not is_urgent):
        widgets.paragraph(text)


def _on(parts: Sequence[Part], sentence: str) -> str:
    return f"On {phrase_for(parts)}, {sentence[0].lower()}{sentence[1:]}"
