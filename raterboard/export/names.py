"""File names made from users' text."""

import hashlib
import re


def file_name(kind: str, text: str, suffix: str, content: str = "") -> str:
    """Safe on every system. The digest keeps apart names, or contents, that would look the same."""
    digest = hashlib.sha256(f"{text}\0{content}".encode()).hexdigest()[:6]
    slug = re.sub(r"\W+", "-", text)[:40].strip("-")
    return "-".join(filter(None, (kind, slug, digest))) + suffix
