"""The results in brief, as plain text for a terminal."""

import textwrap

from raterboard.analysis import Analysis
from raterboard.report.columns import column
from raterboard.report.final import approval_sentences, policy_sentence
from raterboard.report.summary import objections, scheme_effects, size_sentence


def account(analysis: Analysis, width: int) -> str:
    """The verdict, each scheme's effect and the findings, in lines of at most `width`."""
    grave = analysis.findings_that_are(grave=True)
    sentences = size_sentence(analysis), *grave, analysis.verdict.reason
    if analysis.exam.grades:
        sentences += (
            " ".join(["Final grades:", policy_sentence(analysis), *approval_sentences(analysis)]),
        )
    blocks = [textwrap.fill(sentence, width) for sentence in sentences]
    if analysis.fit.outcomes:
        spare = ["title", "up", "down", *(["mean_change"] if analysis.exam.grades else [])]
        table = scheme_effects(analysis).drop(columns=spare, errors="ignore")
        titled = table.rename(columns=lambda name: column(name).title)
        blocks.append(titled.to_string(index=False, float_format="{:.2f}".format, na_rep=""))
    notes = objections(analysis) + analysis.findings_that_are(grave=False)
    if notes:
        bullets = (textwrap.fill(f"- {note}", width, subsequent_indent="  ") for note in notes)
        blocks.append("\n".join(bullets))
    return "\n\n".join(blocks)
