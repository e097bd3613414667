"""Raterboard: how lenient each rater is, and whose grade depends on it."""

from raterboard.api import Report, analyse
from raterboard.findings import InputError
from raterboard.presets import PRESETS

__all__ = ["PRESETS", "InputError", "Report", "analyse"]
