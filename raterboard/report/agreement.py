"""How often two marks of one essay agree, under the exam's step and tolerance."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.core.blocks import Blocks, repeated
from raterboard.raters.agreement_tables import Agreement


def agreement_on(analysis: Analysis, item: str) -> Agreement:
    fit, stated = analysis.fit, (analysis.exam.rules(item).step, analysis.exam.tolerance)
    step, tolerance = (None if points is None else float(points) for points in stated)
    overlap = fit.evidence.overlap[item]
    return fit.agreement[item].get(stated, lambda: Agreement(overlap, step, tolerance))


def agreement_blocks(analysis: Analysis) -> Blocks:
    """`agreement.csv`."""
    for item in analysis.sitting.items:
        own = agreement_on(analysis, item.name)
        levels = {
            "item": [own.whole],
            "rater": [own.by_rater],
            "seeds": [own.with_standard],
            "team": own.by_team(),
        }
        for level, tables in levels.items():
            for table in tables:
                texts = {"item": item.name, "level": level, "rater": None, "partner": None}
                keys = {name: repeated(text, len(table)) for name, text in texts.items()}
                figures = {"pairs": table["pairs"], "step": own.step} | dict(table.items())
                yield pd.DataFrame(keys | figures, copy=False)
