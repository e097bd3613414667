"""The ways of adjusting scores. A new one is a module, and a line in SCHEMES."""

from collections.abc import Sequence

from raterboard.core.findings import Problem, refuse
from raterboard.core.wording import listed, quoted, suggestion
from raterboard.schemes import additive, choppin, joint, ladj, nonlinear, rasch, sadj, tadj, uadj

SCHEMES = {
    scheme.name: scheme
    for scheme in (
        additive.SCHEME,
        choppin.SCHEME,
        nonlinear.SCHEME,
        sadj.SCHEME,
        uadj.SCHEME,
        tadj.SCHEME,
        ladj.SCHEME,
        joint.SCHEME,
        rasch.SCHEME,
    )
}


def usual_schemes(ratings: int) -> list[str]:
    """Those that run on a sitting of this size when none is named."""
    return [name for name, scheme in SCHEMES.items() if ratings <= scheme.unasked_up_to]


def check_schemes(names: Sequence[str]) -> None:
    """Raises `InputError` for any name that is not a scheme's."""
    refuse(
        Problem(
            "Schemes",
            f"There is no scheme named {quoted(name)}.",
            f"{suggestion(name, SCHEMES)}The schemes are {listed(SCHEMES, len(SCHEMES))}.",
        )
        for name in names
        if name not in SCHEMES
    )
