"""What the essays that raters share say about one item."""

from dataclasses import dataclass

from raterboard.core.arrays import Floats
from raterboard.core.caches import cached_property, once
from raterboard.core.item import Item
from raterboard.models.de_gruijter.additive import AdditiveFit, FitTest, fit_additive, lack_of_fit
from raterboard.models.linkage.links import Links
from raterboard.models.linkage.teams import Teams, find_teams, linking


@dataclass(frozen=True, eq=False)
class Overlap:
    """An item's teams, and de Gruijter's additive model of them."""

    item: Item

    @cached_property
    def teams(self) -> Teams:
        return find_teams(self.item, linking(self.item))

    @once
    def additive(self) -> AdditiveFit:
        """Fits de Gruijter's additive model."""
        return fit_additive(self.teams, self.item.rater, self.item.score)

    def variances(self) -> Floats:
        """Of the additive model's leniencies, without the rest of their covariance matrix."""
        teams, rows = self.teams, self.teams.rows
        links = Links(teams.pairs.essay_of[rows], self.item.rater[rows], teams.raters)
        return self.additive().phi * links.inverse_diagonal(teams.group)

    @once
    def fit_test(self) -> FitTest | str:
        """Tests the additive model's fit, or gives a clause that says why it cannot."""
        usable = linking(self.item)
        twice = usable & (self.item.on_same_essay(usable) == 2)
        teams = self.teams if twice[self.teams.rows].all() else find_teams(self.item, twice)
        return lack_of_fit(teams, self.item.score)
