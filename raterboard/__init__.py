"""Raterboard: how lenient each rater is, and whose grade depends on it."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["PRESETS", "InputError", "Report", "analyse"]

if TYPE_CHECKING:
    from raterboard.api import Report, analyse
    from raterboard.core.findings import InputError
    from raterboard.core.presets import PRESETS
else:
    # Each is loaded at its first use, since the command has checks to make before NumPy loads.
    _HOMES = {
        "PRESETS": "core.presets",
        "InputError": "core.findings",
        "Report": "api",
        "analyse": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'raterboard' has no attribute {name!r}")
        return getattr(import_module(f"raterboard.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
