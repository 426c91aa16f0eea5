"""How both clients put a value into the path of a URL."""

from urllib.parse import quote


def path_segment(value: object) -> str:
    """Dots are escaped too, or an id of `..` would climb out of its path."""
    return quote(str(value), safe="").replace(".", "%2E")
