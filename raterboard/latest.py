"""A cache of one."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    """Keeps one result, for as long as what it was made from stays the same."""

    _kept: tuple[object, T] | None = None

    def get(self, key: object, make: Callable[[], T]) -> T:
        kept = self._kept
        if kept is None or kept[0] != key:
            kept = self._kept = key, make()
        return kept[1]
