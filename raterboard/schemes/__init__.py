"""The ways of adjusting scores. A new one is a module, and a line in SCHEMES."""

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
