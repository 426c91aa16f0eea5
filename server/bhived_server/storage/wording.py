"""When two lessons have the same words. The digest is stored, so a change here needs a migration."""

import hashlib
import unicodedata


def comparable(text: str) -> str:
    """The text without what cannot change its meaning: line endings, Unicode composition and outer white space."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").rstrip()
    first_line, has_more, _ = text.lstrip().partition("\n")
    if not has_more:
        return first_line
    # The first of several lines keeps its indentation, which may belong to code.
    return text[text.rfind("\n", 0, text.index(first_line)) + 1 :]


def wording_digest(title: str, text: str) -> int:
    """Finds the lessons that may have this very title and text."""
    return int.from_bytes(hashlib.sha256(f"{comparable(title)}\0{comparable(text)}".encode()).digest()[:6])
