"""A short code for a set of grades, which changes if any one of them does.

Stored approvals are checked against it, so it must never be worked out in another way.
"""

import hashlib
import json
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.decisions import Override
from raterboard.core.digests import text_pieces

_DIGITS = 32


def fingerprint(released: pd.DataFrame, overrides: Sequence[Override]) -> str:
    """SHA-256 of each examinee's id, grade and composite in order of id, and of the overrides."""
    order = pc.sort_indices(pa.array(released["examinee"])).to_numpy()
    digest = hashlib.sha256()
    for column in ("examinee", "grade"):
        for piece in text_pieces(released[column].take(order)):
            digest.update(piece)
    millionths = np.round(released["composite"].to_numpy()[order] * 1e6)
    digest.update((millionths + 0.0).astype("<f8").tobytes())  # + 0.0 turns −0 into 0
    digest.update(json.dumps([[each.examinee, each.grade] for each in overrides]).encode())
    digits = digest.hexdigest()[:_DIGITS].upper()
    return " ".join(digits[start : start + 4] for start in range(0, _DIGITS, 4))
