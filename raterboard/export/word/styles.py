"""The page and the styles of a Word file, which follow those of the PDF."""

from dataclasses import dataclass
from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from raterboard.export.measure import BODY, POINTS, WIDTH
from raterboard.report import colours

INK, FAINT, GREY = colours.INK[1:], colours.FAINT[1:], "5F6B7A"
TABLE_STYLE = "Report Table"
_FONT = "Times New Roman"  # every computer has it, or one of just the same widths
_PALE, _AMBER = "EEF2F8", "FFF4DC"


@dataclass(frozen=True)
class _Look:
    points: float = BODY
    before: float = 0  # points of space
    after: float = 6
    colour: str = "000000"
    bold: bool = False
    italic: bool = False
    keep: bool = False  # with the next paragraph
    indent: float = 0  # millimetres, on both sides
    fill: str = ""
    level: int | None = None  # in the navigation pane


_LOOKS = {
    "Body Text": _Look(),
    "Title": _Look(POINTS["title"], 0, 4, INK, bold=True, keep=True),
    "Subtitle": _Look(colour=GREY, after=4),
    "Front Heading": _Look(POINTS["heading"], 12, 4, INK, bold=True, keep=True, level=0),
    "Heading 1": _Look(POINTS["appendix"], 22, 6, INK, bold=True, keep=True, level=0),
    "Heading 2": _Look(POINTS["heading"], 12, 4, INK, bold=True, keep=True, level=1),
    "Caption": _Look(before=9, after=3, keep=True),
    "Quote": _Look(italic=True, indent=6),
    "Small Print": _Look(POINTS["small"], colour=GREY),
    "Draft Notice": _Look(before=4, after=8, bold=True, indent=2.2, fill=_AMBER),
    "Callout Title": _Look(POINTS["callout"], 6, 0, INK, True, keep=True, indent=2.2, fill=_PALE),
    "Callout": _Look(after=8, indent=2.2, fill=_PALE),
    "Figure": _Look(before=4),
    "Table Text": _Look(POINTS["table"], after=0),
    "Table Heading": _Look(POINTS["table"], after=0, colour=INK, bold=True),
    "Point": _Look(10, 1.5, 1.5),
    "Point Title": _Look(10, 1.5, 1.5, INK, bold=True),
    "Footer": _Look(8, after=0, colour=GREY),
}


def element(name: str, *children: Any, **attributes: object) -> Any:
    """A piece of WordprocessingML for which the library has no call."""
    made = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(v) for key, v in attributes.items()})
    made.extend(children)
    return made


def rule(side: str, colour: str, points: float, space: int = 0) -> Any:
    return element(side, val="single", sz=round(8 * points), space=space, color=colour)


def set_up(document: Document) -> None:
    """An A4 page in British English, and every style that the blocks use."""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.bottom_margin = Mm(20)
    page.top_margin, page.footer_distance = Mm(18), Mm(10)
    styles = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = _FONT, Pt(BODY)
    for language in styles.element.iter(qn("w:lang")):
        language.set(qn("w:val"), "en-GB")
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")  # or Word opens it as an old document
    for name, look in _LOOKS.items():
        _paragraph_style(document, name, look)
    styles["Footer"].paragraph_format.tab_stops.add_tab_stop(Mm(WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    for name in "Table Text", "Table Heading":
        right, apart = (
            styles.add_style(f"{name} {kind}", WD_STYLE_TYPE.PARAGRAPH)
            for kind in ("Right", "Apart")
        )
        right.base_style = apart.base_style = styles[name]
        apart.paragraph_format.left_indent = Pt(5)
        right.paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT

    rules = element("tblBorders", rule("bottom", FAINT, 0.25), rule("insideH", FAINT, 0.25))
    twips = {"top": 35, "left": 80, "bottom": 35, "right": 80}
    margins = (element(side, w=size, type="dxa") for side, size in twips.items())
    table = styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    table.element.append(element("tblPr", rules, element("tblCellMar", *margins)))


def _paragraph_style(document: Document, name: str, look: _Look) -> None:
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.base_style = styles["Normal"]
    style.element._remove_pPr()  # the template's own look
    style.element._remove_rPr()
    font, layout = style.font, style.paragraph_format
    font.size, font.bold, font.italic = Pt(look.points), look.bold, look.italic
    font.color.rgb = RGBColor.from_string(look.colour)
    layout.keep_with_next, layout.widow_control = look.keep, True

    # Word insists on the order of a paragraph's properties: these, the spacing, then the level.
    properties = style.element.pPr
    if look.fill:
        sides = (rule(side, look.fill, 0.5, 6) for side in ("top", "left", "bottom", "right"))
        properties.extend([element("pBdr", *sides), element("shd", val="clear", fill=look.fill)])
    elif name == "Heading 1":
        properties.append(element("pBdr", rule("top", INK, 1, 6)))
    layout.space_before, layout.space_after = Pt(look.before), Pt(look.after)
    layout.line_spacing = 1.05
    layout.left_indent = layout.right_indent = Mm(look.indent)
    if look.level is not None:
        properties.append(element("outlineLvl", val=look.level))
