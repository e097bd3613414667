"""The joint model as far as the data bear it out, by which schemes and raters are judged."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from raterboard.core.item import Doubt, Item
from raterboard.core.sitting import Sitting
from raterboard.models.evidence import Evidence
from raterboard.models.joint.bundles import totals
from raterboard.models.joint.choosing import NoFit, fit_items
from raterboard.models.joint.dealing import Dealing, examine_dealing
from raterboard.models.joint.results import JointFit
from raterboard.models.longford.components import Components


@dataclass(frozen=True, eq=False)
class Yardstick:
    """Unlike the scheme `joint`, it believes a random allocation only if the data allow it."""

    sitting: Sitting
    dealing: Dealing
    fits: Mapping[str, JointFit]  # by item; an item that the model cannot fit has no entry
    why_no_fit: Mapping[str, NoFit]
    bundles: Mapping[tuple[str, ...], JointFit]  # of the total of criteria, by their names
    inconsistency: Mapping[str, float]  # σe² by item, where fitted, stated or borrowed
    unfitted_leniency: Mapping[str, float]  # σb² of the items that have no fit, as far as it shows

    @property
    def declaration_refuted(self) -> bool:
        """The settings say that scripts were dealt at random, and the marks show otherwise."""
        return self.sitting.dealt_at_random and bool(self.dealing.against)


def make_yardstick(
    evidence: Evidence, understated: Mapping[str, float], rough: Mapping[str, float]
) -> Yardstick:
    """Tests the allocation, and fits the model again if the declared one is refuted.

    `understated` has, for some items, the factor by which second marks hide their inconsistency.
    `rough` has the variance of a mark's error, for use where nothing better measures it.
    """
    sitting, covariates = evidence.sitting, evidence.covariates
    fits, why_not = evidence.joint, evidence.why_no_joint
    dealing = examine_dealing(covariates, fits)
    at_random = sitting.dealt_at_random and not dealing.against
    if at_random != sitting.dealt_at_random:
        fits, why_not = fit_items(sitting.items, covariates, at_random)

    summed = totals(sitting, [item for item in sitting.items if item.name in fits])
    of_totals, _ = fit_items(summed.values(), covariates, at_random)
    bundles = {names: of_totals[i.name] for names, i in summed.items() if i.name in of_totals}

    inconsistency, unfitted_leniency = {}, {}
    for name, components in evidence.components.items():
        fit, factor = fits.get(name), understated.get(name, 1.0)
        if fit and not np.isnan(fit.variances.inconsistency):
            inconsistency[name] = factor * fit.variances.inconsistency
        elif components.origin:
            inconsistency[name] = factor * components.inconsistency
        elif name in rough:
            leniency = fit.variances.leniency if fit else 0.0
            inconsistency[name] = max(rough[name] - leniency, rough[name] / 2)
        if not fit:
            unfitted_leniency[name] = _leniency_variance(sitting.item(name), components)
    return Yardstick(sitting, dealing, fits, why_not, bundles, inconsistency, unfitted_leniency)


def _leniency_variance(item: Item, components: Components) -> float:
    """The second marks' own estimate, unless they are untypical.

    Then only what the raters' means bear out is lasting. The rest is taken as a steady drift that
    was seen at its extreme, and whose mean square is a third of that.
    """
    seen = components.study.leniency if components.study else 0.0
    if not np.any(item.doubt == Doubt.UNTYPICAL) or components.operational is None:
        return seen
    lasting = min(seen, components.operational.leniency)
    return lasting + (seen - lasting) / 3
