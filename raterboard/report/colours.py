"""A colour means the same on every page and in every report. All are safe for colour blindness."""

from raterboard.report import raters

LENIENT, SEVERE = "#D55E00", "#0072B2"
UP, DOWN = "#009E73", "#CC79A7"
INK, MUTED, FAINT = "#1F3A5F", "#7A8594", "#C9CFD8"
BY_ASSESSMENT = {raters.LENIENT: LENIENT, raters.SEVERE: SEVERE}
