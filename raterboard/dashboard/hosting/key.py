"""Without sign-in, the link that the command prints opens all of the account's sittings."""

import hashlib
import secrets
from collections.abc import Mapping

PARAMETER = "key"


class Key:
    def __init__(self, secret: str) -> None:
        self.secret = secret
        # All ports of one host share their cookies, and each store needs its own.
        self.cookie = f"raterboard_key_{hashlib.sha256(secret.encode()).hexdigest()[:8]}"
        self._for_one_use: str | None = None

    def for_one_use(self) -> str:
        """For the link that is handed to a browser: other accounts can read its command line."""
        self._for_one_use = secrets.token_hex(32)
        return self._for_one_use

    def accepts(self, given: str) -> bool:
        if _is_same(given, self._for_one_use):
            self._for_one_use = None
            return True
        return _is_same(given, self.secret)

    def is_among(self, cookies: Mapping[str, str]) -> bool:
        return _is_same(cookies.get(self.cookie, ""), self.secret)


def _is_same(given: str, secret: str | None) -> bool:
    return bool(secret and secrets.compare_digest(given.encode(), secret.encode()))
