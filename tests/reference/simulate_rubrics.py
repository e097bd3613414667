"""Writes the two rubrics that TAM is run on: python -m tests.reference.simulate_rubrics

They are committed, because a later NumPy may draw other numbers from the same seed.
"""

from pathlib import Path

import numpy as np

from raterboard.simulate.rasch import rasch_ratings

EXAMINEES = 250
SEVERITY = np.array([-0.9, -0.5, -0.3, -0.1, 0.1, 0.2, 0.6, 0.9])
# A row for each criterion. The first rubric's rows differ by a constant, and the second's do not.
THRESHOLDS = {
    "rating-scale": [[-2.0, -1.0, 0.2, 1.2], [-1.6, -0.6, 0.6, 1.6], [-1.1, -0.1, 1.1, 2.1]],
    "partial-credit": [[-2.5, -0.5, 0.0, 2.0], [-0.5, -1.0, 1.0, 1.2], [-1.5, 0.5, 0.3, 2.5]],
}

if __name__ == "__main__":
    for seed, (form, thresholds) in enumerate(THRESHOLDS.items()):
        marks = rasch_ratings(np.random.default_rng(seed), EXAMINEES, SEVERITY, thresholds)
        marks.to_csv(Path(__file__).with_name(f"{form}.csv"), index=False)
