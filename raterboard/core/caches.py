"""Keeping results that took work."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Owner = TypeVar("Owner")


class cached_property(Generic[T]):
    """As in `functools`, but without its lock. In Python 3.11 every instance shares that, so one
    user's long fit would hold up everyone else's."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make, self.__doc__ = make, make.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self._make.__name__, self._make(instance))
        return value


class Latest(Generic[T]):
    """Keeps one result, for as long as what it was made from stays the same."""

    _kept: tuple[object, T] | None = None

    def get(self, key: object, make: Callable[[], T]) -> T:
        kept = self._kept
        if kept is None or kept[0] != key:
            kept = self._kept = key, make()
        return kept[1]


def once(method: Callable[[Owner], T]) -> Callable[[Owner], T]:
    """Keeps the result of a method that does real work, such as a fit, on its instance.

    It stays a method, so that a reader can see where the work may start.
    """
    name = f"_{method.__name__}"

    @wraps(method)
    def kept(self: Owner) -> T:
        if name not in vars(self):
            vars(self)[name] = method(self)
        result: T = vars(self)[name]
        return result

    return kept
