"""What changed between two texts, marked in one."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from markupsafe import Markup

from bhived_server.console.markdown import revealed

_MOST_PIECES = 600
_MOST_TWINS = 20
_LINES, _WORDS = r"[^\n]*\n+|[^\n]+", r"\s*\w+|\s*[^\w\s]|\s+"


def difference(before: str, after: str) -> Markup:
    return Markup().join(_marked(revealed(before), revealed(after), _LINES, _WORDS))


def _marked(before: str, after: str, *units: str) -> Iterator[str]:
    """Compares by the first unit, and within what differs by the next."""
    if before == after:
        yield after
        return
    old, new = (re.findall(units[0], text) if units else [] for text in (before, after))
    if not (old and new) or _is_slow_to_compare(old, new):
        yield Markup("<del>{}</del>").format(before) if before else ""
        yield Markup("<ins>{}</ins>").format(after) if after else ""
        return
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from _marked("".join(old[old_start:old_end]), "".join(new[new_start:new_end]), *units[1:])


def _is_slow_to_compare(old: list[str], new: list[str]) -> bool:
    """difflib takes up to cubic time on long or repetitive input, which is therefore shown as replaced whole."""
    twins = Counter(new)
    return max(len(old), len(new)) > _MOST_PIECES or sum(twins[piece] for piece in old) > _MOST_TWINS * len(old)
