"""Chooses the part of a text that fits a budget: the place that matches the query, and the fix that goes with it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from bhived_spec import texts

from ..text import shorten
from .fence import guttered_length

# The pieces that are shown whole or not at all. Each takes the white space before it.
_PIECE = re.compile(
    r"""
      (?P<indented> \n\n (?: (?:[ ]{4}|\t) .* (?:\n+ (?=[ ]{4}|\t))? )+ )
    | \s* (?:
        (?P<fenced> (?P<fence>`{3,}|~{3,}) [^`\n]* \n (?s:.*?) (?: ^[ \t>]* (?P=fence) [`~]* [ \t]* $ | \Z ) )
      | ^ (?P<heading> \#{1,6} ) [ ] .{1,200}
      | .{1,200}? (?: (?<!\d)[.!?](?=\s) | [。！？] | $ )  # A sentence, or the rest of a line.
      | .{1,200} (?=\s) | .{1,200}                          # Part of a very long one.
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
_FIX_LABEL = re.compile(
    r"\W*(?:the |how to )?(?:solutions?|fix|work-?arounds?|resolution|remedy|mitigation)\b[*_ ]*(?::|\.?$)", re.I
)
# The heading of a part of a problem, which says nothing of the problem itself.
_PART_LABEL = re.compile(r"\W*(?:symptoms?|problem|error|(?:root )?cause|diagnosis)\W*$", re.I)
# A word, or one character of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]{3,}")
_GAP = "\n…\n"
_GAP_LENGTH = guttered_length(_GAP)


class Excerpter:
    """Cuts cleaned texts for one query."""

    def __init__(self, query: str) -> None:
        self._query = query

    def cut(self, text: str, limit: int, enough: int | None = None) -> str:
        """At most `limit` characters, gutters included. Nothing more is added once there is `enough`."""
        limit = max(limit, 1)
        enough = min(enough or limit, limit)
        if guttered_length(text) <= enough:
            return text
        pieces = list(_PIECE.finditer(text))
        shown = _fitting(pieces, _runs_to_show(pieces, self._best_match(pieces)), limit, enough)
        return _joined(shown, len(pieces)) or shorten(" ".join(text[:limit].split()), limit)

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._query.casefold()))

    def _best_match(self, pieces: Sequence[re.Match[str]]) -> int:
        """The piece with the most of the query's rarer words. Words in the next two pieces count half."""
        found = [self._words.intersection(_WORD.findall(piece[0].casefold())) for piece in pieces]
        counts = Counter(word for words in found for word in words)
        weights = {word: math.log(1 + len(pieces) / count) for word, count in counts.items()}

        def score(index: int) -> float:
            nearby = set().union(*found[index : index + 3])
            return math.fsum(weights[word] * (1 if word in found[index] else 0.5) for word in nearby)

        return max((index for index, words in enumerate(found) if words), key=score, default=0)


def _runs_to_show(pieces: Sequence[re.Match[str]], match: int) -> Iterator[range]:
    """Runs of pieces, the most wanted first: the match, its heading, its fix, and then what lies around them."""
    levels = {
        index: len(piece["heading"])
        for index, piece in enumerate(pieces)
        if piece["heading"] and not (_FIX_LABEL.match(piece[0]) or _PART_LABEL.match(piece[0]))
    }
    start = max((index for index in levels if index <= match), default=0)
    next_problem = (index for index, level in levels.items() if index > match and level <= levels.get(start, 0))
    end = min(next_problem, default=len(pieces))
    fix = next((index for index in range(start, end) if _FIX_LABEL.match(pieces[index][0])), None)
    yield range(match, match + 1)
    if start in levels:
        yield range(start, start + 1)
    if fix is not None:
        yield range(fix, end)
    # Without a fix in its own section, the next heading may be the one that says what to do.
    yield range(match + 1, len(pieces) if fix is None else end)
    yield range(match - 1, start - 1, -1)


def _fitting(pieces: Sequence[re.Match[str]], runs: Iterator[range], limit: int, enough: int) -> dict[int, str]:
    """Takes each run as far as it fits. A code block that does not fit is named, and never cut."""
    shown: dict[int, str] = {}
    length = _GAP_LENGTH
    for run in runs:
        for index in (index for index in run if index not in shown):
            text = pieces[index][0]
            before = length + (0 if index - 1 in shown or index + 1 in shown else _GAP_LENGTH)
            # A match that is a long log must leave room for the fix.
            room = limit - before if shown or len(pieces) == 1 else limit // 2
            if guttered_length(text) > room and (pieces[index]["fenced"] or pieces[index]["indented"]):
                text = f"\n{texts.CODE_LEFT_OUT}"
            elif not shown:
                text = shorten(text, max(limit - before, 1))
            if length >= enough or before + guttered_length(text) > limit:
                break
            shown[index], length = text, before + guttered_length(text)
    return shown


def _joined(shown: dict[int, str], count: int) -> str:
    parts = [
        text if index == 0 or index - 1 in shown else _GAP + text.lstrip(" ").lstrip("\n")
        for index, text in sorted(shown.items())
    ]
    return ("".join(parts) + (_GAP if shown and count - 1 not in shown else "")).strip()
