"""The largest input that Raterboard takes. docs/files.md states the same figures."""

from raterboard.findings import InputError, Problem

FILE_BYTES = 1_000_000_000
COLUMNS = 1_000
ITEMS = 200
ESSAYS = 30_000_000  # examinees × items
RATERS_PER_ITEM = 10_000
PAIRS_PER_ITEM = 20_000_000
MAGNITUDE = 1_000_000  # of any score, weight or cut


def hold_to(limit: int, count: int, what: str, place: str, remedy: str) -> None:
    if count > limit:
        cause = f"There are {count:,} {what}, and the limit is {limit:,}."
        raise InputError(Problem(place, cause, remedy))
