"""Simulated sittings whose truth is known."""
