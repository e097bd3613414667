"""The joint model as far as the data bear it out, by which schemes and raters are judged."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from raterboard.core.sitting import Sitting
from raterboard.models.evidence import Evidence
from raterboard.models.joint.bundles import totals
from raterboard.models.joint.dealing import Dealing, examine_dealing
from raterboard.models.joint.fitting import fit_items
from raterboard.models.joint.results import JointFit


@dataclass(frozen=True, eq=False)
class Yardstick:
    """Unlike the scheme `joint`, it believes a random allocation only if the data allow it."""

    sitting: Sitting
    dealing: Dealing
    fits: Mapping[str, JointFit]  # by item; an item that the model cannot fit has no entry
    bundles: Mapping[tuple[str, ...], JointFit]  # of the total of criteria, by their names
    inconsistency: Mapping[str, float]  # σe² by item, where fitted, stated or borrowed

    @property
    def declaration_refuted(self) -> bool:
        """The settings say that scripts were dealt at random, and the marks show otherwise."""
        return self.sitting.dealt_at_random and bool(self.dealing.against)


def make_yardstick(evidence: Evidence) -> Yardstick:
    """Tests the allocation, and fits the model again if the declared one is refuted."""
    sitting, covariates, fits = evidence.sitting, evidence.covariates, evidence.joint
    dealing = examine_dealing(covariates, fits)
    at_random = sitting.dealt_at_random and not dealing.against
    if at_random != sitting.dealt_at_random:
        fits, _ = fit_items(sitting.items, covariates, at_random)

    summed = totals(sitting, [item for item in sitting.items if item.name in fits])
    of_totals, _ = fit_items(summed.values(), covariates, at_random)
    bundles = {names: of_totals[i.name] for names, i in summed.items() if i.name in of_totals}

    inconsistency = {name: c.inconsistency for name, c in evidence.components.items() if c.origin}
    for name, fit in fits.items():
        if not np.isnan(fit.variances.inconsistency):
            inconsistency[name] = fit.variances.inconsistency
    return Yardstick(sitting, dealing, fits, bundles, inconsistency)
