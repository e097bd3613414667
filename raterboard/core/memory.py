"""Running out of memory in a way that can be reported."""

import errno
import sys

_LEAST_TO_START = 900  # MB of address space
# A thread's stack and a library's code need memory too, and their errors have no type of their own.
_SIGNS = ("can't start new thread", "Failed to launch worker thread", "failed to map segment")


def why_too_little_to_start() -> str:
    """Empty if there is enough. With less, OpenBLAS can hang as it loads, deaf even to Ctrl-C."""
    if sys.platform == "win32":
        return ""
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit == resource.RLIM_INFINITY or limit >= _LEAST_TO_START * 1e6:
        return ""
    return (
        f"Raterboard needs at least {_LEAST_TO_START} MB of address space to start, and is "
        f"allowed {limit // 10**6} MB. Raise the limit, which `ulimit -v` shows."
    )


def claim_for_algebra() -> None:
    """Call this while memory is plentiful.

    NumPy and SciPy each have an OpenBLAS, which takes a buffer at its first use and keeps it.
    If it cannot have one, it ends the process or retries for ever.
    """
    import numpy as np
    from scipy.linalg import lapack

    np.linalg.cholesky(np.eye(2))
    lapack.dpotrf(np.eye(2))


def ran_out(error: BaseException) -> bool:
    """NumPy's and Arrow's own errors for it are kinds of MemoryError."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    return any(sign in str(error) for sign in _SIGNS)
