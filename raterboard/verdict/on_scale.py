"""True composites in points that could be awarded, where marks crowd an end of the scale.

For the risk of a wrong grade, the part of a normal curve beyond an end stands for composites at
that end. Those points are no error of the marking, so a standard error must leave them out.
"""

from raterboard.core.arrays import Floats
from raterboard.verdict.risk import TrueComposites


def on_scale(truth: TrueComposites) -> tuple[Floats, Floats]:
    """The mean and variance of each true composite, in the distribution that gives its risk."""
    mean, sd = truth.mean, truth.sd
    for end in reversed(truth.ends):
        mean, sd = end.held(mean, sd)
    return mean, sd**2
