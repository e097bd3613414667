"""Judgements on a fitted sitting."""
