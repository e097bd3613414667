"""The absorbed equations against the same model written out with full matrices."""

import numpy as np
import pytest
from scipy import linalg
from scipy.optimize import minimize
from scipy.sparse import csr_array

from raterboard.evidence.joint import fit_ratios
from raterboard.models.mixed import Design, Equations


@pytest.fixture(scope="module")
def design():
    rng = np.random.default_rng(0)
    k = rng.integers(1, 4, 90)
    essay = np.repeat(np.arange(90), k)
    rater = np.concatenate([rng.choice(8, size, replace=False) for size in k])
    batch = np.eye(8)[rater[np.searchsorted(essay, np.arange(90))]]
    centre = np.arange(90) % 12
    true = rng.normal(0, 1.2, 90) + batch @ rng.normal(size=8) + rng.normal(size=12)[centre]
    y = true[essay] + rng.normal(0, 0.7, 8)[rater] + rng.normal(size=len(essay))
    of_rating, of_essay = rng.normal(size=(len(y), 1)), rng.normal(size=(90, 1))
    panels = linalg.orth(np.column_stack([np.ones(8), np.arange(8) < 3]))
    return Design(
        y, essay, rater, np.zeros(8, bool), of_rating, of_essay, csr_array(batch), panels, centre
    )


def in_full(d, ratios):
    """The REML deviance less a constant, and the leniencies with their error covariance."""
    batch = d.batch.toarray()[d.essay]
    Z = [np.eye(90)[d.essay], np.eye(8)[d.rater], batch, np.eye(12)[d.centre[d.essay]]]
    H = np.eye(len(d.y)) + sum(ratio * z @ z.T for ratio, z in zip(ratios, Z, strict=True))
    X = np.hstack([d.of_rating, d.of_essay[d.essay], batch @ d.panels])
    inverse = np.linalg.inv(H)
    information = X.T @ inverse @ X
    P = inverse - inverse @ X @ np.linalg.solve(information, X.T @ inverse)
    df = len(d.y) - X.shape[1]
    log_det = np.linalg.slogdet(H)[1] + np.linalg.slogdet(information)[1]
    error = ratios[1] * np.eye(8) - ratios[1] ** 2 * Z[1].T @ P @ Z[1]
    return log_det + df * np.log(d.y @ P @ d.y / df), ratios[1] * Z[1].T @ P @ d.y, error


RATIOS = np.array([1.7, 0.3, 0.6, 0.4])


def test_deviance_leniencies_and_their_errors(design):
    deviance, leniency, error = in_full(design, RATIOS)
    at = Equations(design, RATIOS)
    assert at.deviance == pytest.approx(deviance)
    assert at.effects[:8] == pytest.approx(leniency)
    assert at.inverse[:8, :8] == pytest.approx(error)


@pytest.mark.parametrize("term", range(4))
def test_the_slope_is_exact(design, term):
    at, h = Equations(design, RATIOS), 1e-5 * np.eye(4)[term]
    numeric = (in_full(design, RATIOS + h)[0] - in_full(design, RATIOS - h)[0]) / 2e-5
    slope = at.trace(term) - at.Py @ at.spread(term, at.Py) / at.variance
    assert slope == pytest.approx(numeric, rel=1e-5)


def test_the_maximum_is_a_general_optimisers(design):
    general = minimize(
        lambda r: in_full(design, r)[0], RATIOS, bounds=[(1e-6, None)] * 4, tol=1e-12
    )
    assert fit_ratios(design).ratios == pytest.approx(general.x, rel=5e-3)
