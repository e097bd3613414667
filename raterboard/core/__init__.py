"""The types that every layer shares, and small helpers for arrays, tables and sentences."""
