"""`flags.csv`, which must not be empty merely because nobody was tested."""

import pandas as pd

from raterboard.analysis import Analysis
from raterboard.raters.untested import UNTESTED, untested_items, untested_sentence
from raterboard.report.flags import flag_table


def flag_file(analysis: Analysis) -> pd.DataFrame:
    """The flags, after a row that names no rater for each item whose raters were not tested."""
    flags, items = flag_table(analysis), untested_items(analysis.profiles())
    rows = [("", item, UNTESTED, untested_sentence([item])) for item in items]
    untested = pd.DataFrame(rows, columns=flags.columns, dtype="str")
    return pd.concat([untested, flags], ignore_index=True)
