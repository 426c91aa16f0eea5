"""Makes text fit to send."""

_GAP = "\n…\n"


def sendable(text: str) -> str:
    """The text without NULs, and with any half of an emoji replaced: neither survives JSON and SQL."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def keep_both_ends(text: str, limit: int) -> str:
    """Drops the middle of a long paste: the question is usually at its start and the error at its end."""
    if len(text) <= limit:
        return text
    end = max((limit - len(_GAP)) // 2, 1)
    return (text[:end] + _GAP + text[-end:])[:limit]
