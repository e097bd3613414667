"""Checks of what the joint model assumes, each with its sentence and what would settle it.

`screening.screen` runs before any fit, and marks the ratings that cannot be taken at face value:
`slips`, `chosen`, `copied`, `coverage`, `ceiling` and `constant`. `far_out` and `levels` read
the fit. docs/verdict.md describes them all.
"""
