"""The ends of a scale, where marks crowd them: no true score lies beyond one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterboard.core.arrays import Floats
from raterboard.core.item import CROWDED, Item

_NEAR = 2  # times a mark's error: the marks by which a pile of zeros is told from blank answers
_LEAST_Z, _CLEAR_Z = -1.2, 5.0  # from nine chances in ten of being at an end, to none


def crowded_at_floor(item: Item, inconsistency: float) -> bool:
    """More marks are the worst than the next worst, and weak essays lead down to them.

    A pile that stands apart from all other marks is of blank answers, which have no error.
    """
    above = item.sign * (item.score[item.sampled] - item.worst)
    at_floor = int(np.sum(above == 0))
    if not max(CROWDED * len(above), 5) <= at_floor < len(above):
        return False
    rest = above[above != 0]
    near = np.sum(rest <= max(_NEAR * inconsistency**0.5, item.step))
    are_blank = item.blank.any() and at_floor > 2 * near
    return bool(at_floor > np.sum(rest == rest.min()) and not are_blank)


@dataclass(frozen=True, eq=False)
class End:
    """A true composite is a normal value, of which all that lies beyond this end is at the end."""

    composite: Floats | float  # for each examinee, or for all
    way: int  # 1 for the highest composite, and -1 for the lowest

    def furthest(self) -> "End":
        """The one end that no examinee's lies beyond."""
        return End(float(self.way * np.nanmax(self.way * self.composite)), self.way)

    def held(self, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of these normal values, once held to the end."""
        room = self.way * (self.composite - mean)
        z = np.clip(room / np.maximum(sd, 1e-6), -_CLEAR_Z, _CLEAR_Z)
        short, spread = _short_of_the_end(z)
        is_near = z < _CLEAR_Z
        held = self.composite - self.way * sd * short
        return np.where(is_near, held, mean), np.where(is_near, sd * spread, sd)

    def unheld(self, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
        """The reverse of `held`. A mean that leaves no room for its error is moved in a little."""
        room = self.way * (self.composite - mean) / np.maximum(sd, 1e-6)
        is_near = (room < _CLEAR_Z) & (sd > 0)
        tried = np.linspace(_LEAST_Z, _CLEAR_Z, 250)
        short, spread = _short_of_the_end(tried)
        z, shrunk = (np.interp(room, short / spread, each) for each in (tried, spread))
        unheld = self.composite - self.way * z * sd / shrunk
        return np.where(is_near, unheld, mean), np.where(is_near, sd / shrunk, sd)


def _short_of_the_end(z: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation of max(z − Z, 0), for a standard normal Z."""
    density, inside = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), ndtr(z)
    mean = z * inside + density
    return mean, np.sqrt((z**2 + 1) * inside + z * density - mean**2)
