"""Decides whether two sightings are of one problem, and which of its fixes is the best."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from bhived_server.lessons.failures import Failure

Fix = dict[str, Any]
"""As the API has it."""

_NEARLY_AS_COMMON = 0.8
_RELATED_NAMES = 1 / 3
_FEWEST_WORDS = 3
_LINES_COMPARED = _WORDS_OF_A_LINE = 3
MOST_WORDS = _LINES_COMPARED * _WORDS_OF_A_LINE
_LINES_REMEMBERED = 2048  # Each sighting is compared with the same known failures again.
# What says who printed a message: `bash: line 1: `, `npm error `, and an exception's module.
_SENDER = re.compile(r"^(?:[\w/.-]+: (?:line \d+: |\d+: )?(?=\S+ \S+ \S)|npm error )|\b(?:[a-z_]\w*\.)+(?=[A-Z])")


def wording(failure: Failure) -> str:
    """Its most telling line, without the numbers and addresses that differ from run to run."""
    return _without_numbers(failure["lines"][0])


def message_words(failure: Failure, index: int = 0) -> frozenset[str]:
    """The words of a line without its values, which are equal for "no such table: a" and "no such table: b"."""
    return _words_without(failure["lines"][index], _values(failure, index))


def longest_words(failure: Failure) -> list[str]:
    """A problem that this failure is like has one of these."""
    lines = range(min(len(failure["lines"]), _LINES_COMPARED))
    longest = (sorted(message_words(failure, index), key=lambda word: (len(word), word)) for index in lines)
    return [word for words in longest for word in words[-_WORDS_OF_A_LINE:]] or [""]


def is_same_failure(failure: Failure, known: Failure) -> bool:
    return wording(failure) == wording(known) and _values(failure) == _values(known)


def is_like(failure: Failure, known: Failure, fix: Fix) -> bool:
    """Whether a fix for the known failure should serve for this one, which another wrapper may have printed.

    One message may have more words than the other, but no other words: "no such table" is not "no such column".
    """
    wanted = message_words(known)
    if len(wanted) <= _FEWEST_WORDS and not _values(known) and failure.get("program") != known.get("program"):
        return False  # "command not found" is about its program.
    for index in range(min(len(failure["lines"]), _LINES_COMPARED)):
        fewer, more = sorted([wanted, message_words(failure, index)], key=len)
        if fewer <= more and len(fewer) >= max(len(more) / 2, min(_FEWEST_WORDS, len(more)), 1):
            names = _name_parts(failure, index), _name_parts(known)
            return not fix.get("depends_on_values") or _overlap(*names) >= _RELATED_NAMES
    return False


def are_twins(one: Sequence[Failure], other: Sequence[Failure], fixes: tuple[Fix, Fix]) -> bool:
    """Two messages about one thing, which one fix ends, such as "pytest: not found" and "No module named pytest"."""
    names = [{word for each in side for word in re.findall(r"\w+", each["lines"][0])} for side in (one, other)]
    values = {value for each in (*one, *other) for value in _values(each)}
    return set(fixes[0]["marks"]) == set(fixes[1]["marks"]) and bool(names[0] & names[1] & values)


def best_fix(fixes: Sequence[Fix]) -> Fix:
    """The shortest of those that most sightings agree on. A fix that needs approval comes last."""
    safe = [fix for fix in fixes if not fix.get("risk")] or fixes
    marks = [set(fix["marks"]) for fix in safe]
    support = [
        sum(len(own & other) / min(len(own), len(other)) for other in marks if other is not own) for own in marks
    ]
    common = [fix for fix, own in zip(safe, support, strict=True) if own >= _NEARLY_AS_COMMON * max(support)]
    return min(common, key=lambda fix: len(fix["text"]))


@lru_cache(_LINES_REMEMBERED)
def _without_numbers(line: str) -> str:
    return " ".join(re.sub(r"0x[0-9a-f]+|\b[0-9a-f]{8,}\b|(?<![A-Z])\d+", "", line).split())


@lru_cache(_LINES_REMEMBERED)
def _words_without(line: str, values: frozenset[str]) -> frozenset[str]:
    for value in sorted(values, key=len, reverse=True):
        line = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "_", line)
    words = re.findall(r"[A-Z]+\d+\b|\b[45]\d\d\b|[^\W\d_]{2,}", _SENDER.sub(_without_a_program, line))
    return frozenset(word.lower().removesuffix("s") for word in words)


def _values(failure: Failure, index: int = 0) -> frozenset[str]:
    return frozenset(value for value in failure.get("values", ()) if value and value in failure["lines"][index])


def _name_parts(failure: Failure, index: int = 0) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", " ".join(_values(failure, index)).lower()))


def _without_a_program(sender: re.Match[str]) -> str:
    """An exception's name stands where a program's would, and is part of the message."""
    return sender[0].rpartition(".")[2] if re.search("[A-Z]", sender[0]) else ""


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)
