"""An outline as a Word file, in real styles, so that a board can edit it."""

import io
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Mm
from docx.text.paragraph import Paragraph

from raterboard.core.wording import shortened
from raterboard.export.measure import WIDTH
from raterboard.export.outline import Block, Outline
from raterboard.export.pdf.document import pictures
from raterboard.export.word.styles import element, set_up
from raterboard.export.word.tables import add_table

_STYLES = {
    "title": "Title",
    "subtitle": "Subtitle",
    "appendix": "Heading 1",
    "heading": "Heading 2",
    "paragraph": "Body Text",
    "caption": "Caption",
    "quote": "Quote",
    "small": "Small Print",
    "draft": "Draft Notice",
}
_LONGEST_PROPERTY = 255  # characters


def word_file(outline: Outline) -> bytes:
    """The .docx file. It names no author."""
    document = docx.Document()
    set_up(document)
    _describe(document, str(outline.about["title"]))
    _footer(document, str(outline.about["footer"]))
    parts = [*outline.pages, outline.blocks]
    drawn = iter(pictures([block for part in parts for block in part if block["kind"] == "chart"]))
    for number, part in enumerate(parts):
        for position, block in enumerate(part):
            if block["kind"] == "table":
                add_table(document, block)
                continue
            if block["kind"] == "chart":
                first = _chart(document, next(drawn), block["alt"])
            else:
                first = _text(document, block, is_front=part is not outline.blocks)
            layout = first.paragraph_format
            layout.keep_with_next = block["keep"] or None
            layout.page_break_before = (number > 0 and position == 0) or None
            follows_table = position and part[position - 1]["kind"] == "table"
            if follows_table and block["kind"] in ("paragraph", "small"):
                layout.space_before = Mm(2.5)  # a table has no space of its own under it
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _text(document: Document, block: Block, is_front: bool) -> Paragraph:
    """Returns the block's first paragraph."""
    if block["kind"] == "callout":
        title = document.add_paragraph(block["title"], "Callout Title")
        document.add_paragraph(block["text"], "Callout")
        return title
    is_top_level = is_front and block["kind"] == "heading"
    style = "Front Heading" if is_top_level else _STYLES[block["kind"]]
    return document.add_paragraph(block["text"], style)


def _chart(document: Document, picture: bytes, alt: str) -> Paragraph:
    paragraph = document.add_paragraph(style="Figure")
    shape = paragraph.add_run().add_picture(io.BytesIO(picture), width=Mm(WIDTH))
    shape._inline.docPr.set("descr", alt)
    return paragraph


def _footer(document: Document, text: str) -> None:
    paragraph = document.sections[0].footer.paragraphs[0]
    paragraph.add_run(text)
    for words, field in ("\tPage ", "PAGE"), (" of ", "NUMPAGES"):
        paragraph.add_run(words)
        number = element("fldSimple", instr=field)
        number.append(paragraph.add_run("1")._r)
        paragraph._p.append(number)


def _describe(document: Document, title: str) -> None:
    """In place of what the library's template says about itself."""
    about = document.core_properties
    about.title = shortened(title, _LONGEST_PROPERTY)
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    links = document.part.package.rels
    spare = RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES
    for key in [key for key, link in links.items() if link.reltype in spare]:
        del links[key]
