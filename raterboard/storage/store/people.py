"""Who asks the store for something, and what they may do with a sitting."""

from dataclasses import dataclass
from enum import IntEnum

ACCOUNT = "account"  # the id of whoever has the store's key
SIGNED_IN = "email:"  # how the id of a person who has signed in begins


class Access(IntEnum):
    """Each allows all that those before it do. The numbers are stored."""

    NONE = 0
    READ = 1  # and record a review
    EDIT = 2
    OWN = 3  # and share or delete


@dataclass(frozen=True)
class Person:
    """`id` is ACCOUNT, an e-mail address after SIGNED_IN, or one browser's own."""

    id: str
    name: str  # for the history

    @property
    def is_signed_in(self) -> bool:
        return self.id.startswith(SIGNED_IN)

    def owns(self, owner: str) -> bool:
        """The key opens all that was made without sign-in, which is on that account's disk."""
        return owner == self.id or (self.id == ACCOUNT and not owner.startswith(SIGNED_IN))
