"""Starting the command: all that comes before its libraries are loaded."""

import gc
import os
import signal

from raterboard.core import memory
from raterboard.core.console import tell
from raterboard.core.signals import announce


def start() -> int:
    """Returns the exit status, as docs/using.md lists them."""
    if why := memory.why_too_little_to_start():
        tell(why)
        return 3
    # OpenBLAS's idle threads would otherwise spin for a while, and slow the working ones.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.disable()  # modules are no garbage, and the collector would walk them again and again
    try:
        from raterboard.cli import main
    except KeyboardInterrupt:
        announce(signal.SIGINT)
        return 128 + signal.SIGINT
    gc.freeze()
    gc.enable()
    return main()


if __name__ == "__main__":
    raise SystemExit(start())
