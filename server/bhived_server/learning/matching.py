"""Decides whether two sightings are of one problem, and which of its fixes is the best."""

import re
import zlib
from collections.abc import Sequence
from typing import Any

from bhived_server.lessons.failures import Failure

Fix = dict[str, Any]
"""As the API has it."""

_NEARLY_AS_COMMON = 0.8
_RELATED_NAMES = 1 / 3


def wording(failure: Failure) -> str:
    """Its most telling line, without the numbers and addresses that differ from run to run."""
    return " ".join(re.sub(r"0x[0-9a-f]+|\b[0-9a-f]{8,}\b|(?<![A-Z])\d+", "", failure["lines"][0]).split())


def shape(failure: Failure) -> str:
    """A short digest of that line without its values, which is equal for "no such table: a" and "no such table: b"."""
    line = failure["lines"][0]
    for value in sorted(_values(failure), key=len, reverse=True):
        line = line.replace(value, "")
    return _short_digest(wording({"lines": [line]}))


def gist(fix: Fix) -> str:
    """A short digest that is equal for fixes which do the same."""
    return _short_digest(" ".join(sorted(fix["marks"])))


def is_same_failure(failure: Failure, known: Failure) -> bool:
    return wording(failure) == wording(known) and _values(failure) == _values(known)


def is_like(failure: Failure, known: Failure, fix: Fix) -> bool:
    """Whether a fix for the known failure should serve for this one, in which other names may stand."""
    if shape(failure) != shape(known):
        return False
    return not fix.get("depends_on_values") or _overlap(_name_parts(failure), _name_parts(known)) >= _RELATED_NAMES


def best_fix(fixes: Sequence[Fix]) -> Fix:
    """The shortest of those that most sightings agree on. A fix that needs approval comes last."""
    safe = [fix for fix in fixes if not fix.get("risk")] or fixes
    support = [sum(_overlap(set(fix["marks"]), set(other["marks"])) for other in safe) for fix in safe]
    common = [fix for fix, own in zip(safe, support, strict=True) if own >= _NEARLY_AS_COMMON * max(support)]
    return min(common, key=lambda fix: len(fix["text"]))


def _values(failure: Failure) -> set[str]:
    return {value for value in failure.get("values", ()) if value in failure["lines"][0]}


def _name_parts(failure: Failure) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", " ".join(_values(failure)).lower()))


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _short_digest(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
