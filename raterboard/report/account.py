"""The results in brief, as plain text for a terminal."""

import textwrap

from raterboard.analysis import Analysis
from raterboard.report.columns import column
from raterboard.report.details import deduction_sentence
from raterboard.report.final import policy_sentence
from raterboard.report.sign_off import sign_off_sentences
from raterboard.report.summary import objections, scheme_effects, size_sentence
from raterboard.report.wrong_grades import policy_sentences

_COUNTS = "wrong_grades", "put_right", "made_wrong"


def account(analysis: Analysis, width: int) -> str:
    """The verdict, each scheme's effect and the findings, in lines of at most `width`."""
    grave = analysis.findings_that_are(grave=True)
    sentences = size_sentence(analysis), *grave, analysis.verdict.reason
    if analysis.exam.grades:
        final = (
            policy_sentence(analysis),
            *policy_sentences(analysis),
            *sign_off_sentences(analysis),
        )
        sentences += (" ".join(["Final grades:", *final]),)
    if deducted := deduction_sentence(analysis):
        sentences += (deducted,)
    blocks = [textwrap.fill(sentence, width) for sentence in sentences]
    if analysis.fit.outcomes:
        spare = ["title", "up", "down", *(["mean_change"] if analysis.exam.grades else [])]
        if analysis.true_composites and analysis.exam.grades:
            spare.append("effect_left")
        table = scheme_effects(analysis).drop(columns=spare, errors="ignore")
        titled = table.rename(columns=lambda name: column(name).title)
        counts = {column(name).title: "{:,.0f}".format for name in _COUNTS}
        text = titled.to_string(
            index=False, formatters=counts, float_format="{:.2f}".format, na_rep=""
        )
        blocks.append(text)
    notes = objections(analysis) + analysis.findings_that_are(grave=False)
    if notes:
        bullets = (textwrap.fill(f"- {note}", width, subsequent_indent="  ") for note in notes)
        blocks.append("\n".join(bullets))
    return "\n\n".join(blocks)
