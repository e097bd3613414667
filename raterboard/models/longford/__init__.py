"""Longford's variance components and shrinkage coefficients, from raters' averages."""
