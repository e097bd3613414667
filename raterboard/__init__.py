"""Raterboard: how lenient each rater is, and whose grade depends on it."""

from raterboard.api import Report, analyse
from raterboard.core.findings import InputError
from raterboard.core.presets import PRESETS

__all__ = ["PRESETS", "InputError", "Report", "analyse"]
