"""Approval: `making` one, and what is `frozen` afterwards. `core.decisions` holds its record."""
