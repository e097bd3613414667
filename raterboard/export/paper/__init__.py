"""The report for the board: one outline, which becomes `report.pdf` or `report.docx`."""

from collections.abc import Callable
from importlib.metadata import version
from string import ascii_uppercase

from raterboard.analysis import Analysis
from raterboard.export import measure
from raterboard.export.outline import Outline
from raterboard.export.paper import checks, evenness, front, grades, links, method, raters
from raterboard.export.paper.names import Anonymous, Names
from raterboard.export.paper.subject import Appendix, Subject
from raterboard.export.pdf.document import typeset

# In order. One that has nothing to say is left out.
_APPENDICES: dict[Appendix, Callable[[Outline, Subject], None]] = {
    Appendix.MOVES: grades.moves,
    Appendix.SCHEMES: grades.schemes,
    Appendix.RATERS: raters.raters,
    Appendix.LINKAGE: links.linkage,
    Appendix.TEAMS: links.team_fit,
    Appendix.RELIABILITY: grades.reliability_by_grade,
    Appendix.GROUPS: evenness.even_treatment,
    Appendix.REMARKS: grades.remarks,
    Appendix.CHECKS: checks.checks,
    Appendix.METHOD: method.method,
    Appendix.HISTORY: method.history,
}
_FOOTER_TITLE = 95  # millimetres


def report_pdf(analysis: Analysis, anonymise: bool = False) -> bytes:
    return typeset(report_outline(analysis, anonymise))


def report_docx(analysis: Analysis, anonymise: bool = False) -> bytes:
    from raterboard.export.word import word_file  # its library is slow to import

    return word_file(report_outline(analysis, anonymise))


def report_outline(analysis: Analysis, anonymise: bool = False) -> Outline:
    """Two pages that stand alone, and then the appendices."""
    subject = Subject(analysis, Anonymous(analysis) if anonymise else Names(analysis))
    title = subject.names.title
    footer = [measure.within(title, _FOOTER_TITLE, 8), f"Raterboard {version('raterboard')}"]
    if not analysis.decisions.approval:
        footer.insert(0, "Draft")
    paper, letters = Outline(title, " · ".join(footer)), dict[Appendix, str]()
    for appendix, write in _APPENDICES.items():
        write(section := Outline(), subject)
        if section.blocks:
            letter = letters[appendix] = ascii_uppercase[len(letters)]
            paper.add("appendix", keep=True, text=f"Appendix {letter}. {appendix.value}")
            section.blocks[0]["keep"] |= len(section.blocks) > 1
            paper.blocks += section.blocks
    paper.keep_end_together()
    paper.pages = front.front_pages(subject, letters)
    return paper
