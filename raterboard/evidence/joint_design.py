"""An item's ratings as the mixed model's design."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array

from raterboard.arrays import Floats, Ints, count_by, ratio, renumber
from raterboard.design.teams import Teams
from raterboard.models.laplacian import laplacian
from raterboard.models.mixed import Design
from raterboard.sitting import Item

WEAK_LINK = 0.1  # of the Laplacian's median eigenvalue
_COLLINEAR = 1e-7


@dataclass(frozen=True, eq=False)
class Ratings:
    """The ratings of an item that the model learns from."""

    item: Item

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.item.independent & ~self.item.pooled[self.item.rater])

    @cached_property
    def essay(self) -> Ints:
        return renumber(self.item.examinee[self.rows])

    @cached_property
    def examinee(self) -> Ints:
        """For each essay."""
        return np.flatnonzero(count_by(self.item.examinee[self.rows]))

    @cached_property
    def batch_raters(self) -> Ints:
        return np.flatnonzero(
            count_by(self.item.rater[self.rows][self.item.operational[self.rows]])
        )

    @cached_property
    def batch(self) -> csr_array:
        """An essay with k operational raters takes 1/k of each one's batch."""
        dealt = self.item.operational[self.rows]
        essay = self.essay[dealt]
        column = np.searchsorted(self.batch_raters, self.item.rater[self.rows][dealt])
        shape = len(self.examinee), len(self.batch_raters)
        return csr_array((1 / count_by(essay)[essay], (essay, column)), shape=shape)

    def design(
        self,
        covariates: Iterable[Floats] = (),
        centre: Ints | None = None,
        panels: Floats | None = None,
    ) -> Design:
        """With `panels` (which may have no columns) the design has batch effects."""
        batch = self.batch if panels is not None else self.batch[:, :0]
        columns = [np.ones(len(self.examinee))]
        for covariate in covariates:
            columns += self._columns(covariate[self.examinee], batch)
        panels = np.zeros((0, 0)) if panels is None else panels
        if centre is not None:
            centre = renumber(centre[self.examinee])
            if not 0 < centre.max() < len(centre) - 1:  # one centre, or one for each examinee
                centre = None
        y = self.item.score[self.rows]
        return Design(
            y=y - y.mean(),
            essay=self.essay,
            rater=self.item.rater[self.rows],
            raters=len(self.item.raters),
            of_rating=np.zeros((len(y), 0)),
            of_essay=_independent(np.column_stack(columns), batch, panels),
            batch=batch,
            panels=panels,
            centre=centre,
        )

    def panels(self, teams: Teams) -> Floats:
        """The patterns of batch effects that shared essays can hardly tell from leniency.

        They include each linked group's common level, and the own level of a rater in no team.
        """
        values, vectors = linalg.eigh(laplacian(teams, teams.size).toarray(), driver="evd")
        groups = teams.raters - teams.rank
        weak = max(int(np.sum(values < WEAK_LINK * np.median(values[groups:]))), groups)
        patterns = linalg.orth(vectors[self.batch_raters, :weak], rcond=_COLLINEAR)
        # Raters who always mark together have one batch between them.
        sizes, turn = linalg.eigh(patterns.T @ (self.batch.T @ self.batch @ patterns))
        return np.asarray(patterns @ turn[:, sizes > _COLLINEAR])

    @staticmethod
    def _columns(values: Floats, batch: csr_array) -> list[Floats]:
        """A covariate, a flag where it is missing, and its mean over the batch."""
        missing = np.isnan(values)
        if missing.all():
            return []
        known = values[~missing]
        x = np.nan_to_num(ratio(values - known.mean(), known.std(), otherwise=0.0))
        batch_mean = ratio(batch.T @ x, batch.T @ (~missing).astype(float), otherwise=0.0)
        return [x, missing.astype(float), batch @ batch_mean]


def _independent(columns: Floats, batch: csr_array, panels: Floats) -> Floats:
    """The columns that add something to the panels and to the columns before them."""
    gram = columns.T @ columns
    size = gram.diagonal().copy()
    if panels.shape[1]:
        cross = panels.T @ (batch.T @ columns)
        gram -= cross.T @ np.linalg.solve(panels.T @ (batch.T @ batch @ panels), cross)
    kept = []
    for column in range(len(gram)):
        if gram[column, column] > _COLLINEAR * max(size[column], 1):
            kept.append(column)
            gram -= np.outer(gram[column], gram[column]) / gram[column, column]
    return columns[:, kept]
