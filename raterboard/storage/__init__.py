"""Saved reviews: one file that holds a sitting, its settings and what was decided."""
