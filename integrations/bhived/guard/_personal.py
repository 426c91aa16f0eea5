"""Replaces details that identify a person or a private network."""

from bhived.guard._network import find_hosts, find_ipv4, find_ipv6
from bhived.guard._people import find_emails, find_user_names
from bhived.guard._scan import Span, merge, replace_all

_DETECTORS = (
    ("e-mail address", find_emails),
    ("private host", find_hosts),
    ("private address", find_ipv4),
    ("private address", find_ipv6),
    ("user name", find_user_names),
)
_PLACEHOLDERS = {
    "e-mail address": "<email>",
    "private host": "<host>",
    "private address": "<ip>",
    "user name": "<user>",
}


def replace_personal_details(text: str) -> tuple[str, tuple[str, ...]]:
    """The text with placeholders for personal details, and the kinds that were replaced."""
    text, kinds = replace_all(text, _find, _PLACEHOLDERS.__getitem__)
    return text, tuple(dict.fromkeys(kinds))


def _find(text: str) -> list[Span]:
    return merge([(*span, kind) for kind, find in _DETECTORS for span in find(text)])
