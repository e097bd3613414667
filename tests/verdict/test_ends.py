"""Normal values held to an end of the scale, against draws."""

import numpy as np
import pytest

from raterboard.verdict.ends import End


@pytest.mark.parametrize("way", [1, -1])
def test_held_values_have_the_moments_of_draws_and_can_be_unheld(way):
    mean, sd, end = 10 + way * np.array([-30.0, -3, 0, 2]), np.full(4, 2.0), End(10.0, way)
    draws = np.random.default_rng(0).normal(mean, sd, (200_000, 4))
    draws = np.minimum(draws, 10) if way > 0 else np.maximum(draws, 10)
    held = end.held(mean, sd)
    assert np.allclose(held, [draws.mean(axis=0), draws.std(axis=0)], atol=0.02)
    assert np.allclose(end.unheld(*held), [mean, sd], atol=0.01)
