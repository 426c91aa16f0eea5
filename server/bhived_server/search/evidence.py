"""Measures what speaks for each candidate passage."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bhived_server.search.query import Wording
from bhived_server.search.segment import Passages
from bhived_server.search.words import term_ids

Measures = NDArray[np.float64]
Evidence = dict[str, Any]
"""By name, a measure for each passage, or one that holds for all."""

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b
_USUAL_LENGTH = 140  # terms
_FILLER_IN_A_QUOTE = 0.1  # The weight of a filler word there, on the scale of rarity.
_RARE_NAME = 0.7  # A query's names count in full once their weights add up to this.
_RARE_PROGRAM = 0.75  # On the scale of rarity, where python, npm and pytest are below 0.5.
_IN_TITLE = 0.5  # What a name earns on top for standing in the title.
_FILLER_IN_PROSE = 0.4  # The share of filler words in what people write.
_VERY_CHATTY = 30  # filler words
_LONG_TEXT = 150  # terms
_TELLING_REASON = 0.8  # A quoted reason counts in full once its words weigh as much as one rare word.


def bm25(times: NDArray[Any], lengths: NDArray[Any]) -> Measures:
    """What a term counts for, if a passage of this length holds it so many times."""
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY / _USUAL_LENGTH * lengths)
    counted: Measures = times * (_SATURATION + 1) / (times + damping)
    return counted


def measure(wording: Wording, rarities: dict[str, float], candidates: Passages) -> Evidence:
    """`rarities` has the keywords and the program. Every word counts by its rarity.

    The tables here have a row for each passage, and a column for each of the query's words.
    """
    words = list(dict.fromkeys([*wording.keywords, *wording.terms, *wording.program, *wording.missing]))
    columns = {word: column for column, word in enumerate(words)}
    weights = np.zeros(len(words))
    weights[: len(wording.keywords)] = [rarities[word] for word in wording.keywords]
    total = weights.sum() + 1e-9

    shared = _SharedWords(words, candidates)
    in_title = shared.times(in_title=True)
    times = shared.times() + in_title  # The title counts twice.
    holds = times > 0
    held = holds * weights
    names = (weights * [wording.names.get(word, 0) for word in words]) ** 2
    named = ((holds + _IN_TITLE * (in_title > 0)) * names).sum(axis=1) / max(names.sum(), _RARE_NAME)
    program = [rarities[word] if word in wording.program else 0 for word in words]
    like_prose = min(wording.filler_count / len(wording.terms) / _FILLER_IN_PROSE, 1)
    length = min(len(wording.terms) / _LONG_TEXT, 1)
    title = in_title.sum(axis=1) / (candidates.rows["title_length"] - 1)

    sequence = np.array([columns[term] for term in wording.terms])
    follows, quote_weights = shared.follows(sequence), np.maximum(weights[sequence], _FILLER_IN_A_QUOTE)
    quoted, longest = _quotes(follows, quote_weights)
    quoted_names = [column for column, word in enumerate(words) if word in wording.quoted_names]
    is_own_bug = wording.looks_like_own_bug & ~(holds[:, quoted_names].all(axis=1) & bool(quoted_names))
    evidence = {
        "keywords": (bm25(times, candidates.rows["length"][:, None]) * weights).sum(axis=1) / math.sqrt(total),
        "coverage": held.sum(axis=1) / total,  # The share of the query that the passage holds,
        "quoted": quoted,  # and that it holds in runs of words.
        "longest_quote": np.log1p(longest),
        "rarest_word": held.max(axis=1),
        # A short question names a thing on purpose, whereas a log or a task is full of names that happen to be there.
        "names": named * like_prose * (1 - length),
        "program": (holds * program).max(axis=1),
        "title": title,  # The share of the title that the query holds.
        "own_bug": is_own_bug,  # An error such as IndexError, unless the passage has the names that it quotes.
        "general_page": is_own_bug * title,  # A page on "IndexError" as such tells a model nothing new.
        "has_every_keyword": holds[:, : len(wording.keywords)].all(axis=1) & (not wording.filler_count),
        "length": length,
        "chattiness": min(wording.filler_count / _VERY_CHATTY, 1),  # Chat around a problem lowers every cosine.
        "is_error_line": wording.is_error_line,
        "constant": 1,
    }
    if wording.is_error_line:
        missing = holds[:, [columns[term] for term in wording.missing]]
        names_one, names_the_same = missing[:, :1].any(axis=1), missing[:, 1:].any(axis=1)
        # A lesson about the very script that failed may well apply, whichever name it gives as its example.
        is_about_the_program = ((in_title > 0) * program).max(axis=1) >= _RARE_PROGRAM
        evidence["other_missing_name"] = names_one & ~names_the_same & ~is_about_the_program
        is_error_name = [word in wording.error_names and not wording.missing for word in words]
        evidence["error_name"] = (held * is_error_name).max(axis=1) * ~is_own_bug
        reason = _quoted_reason(wording, holds[:, sequence], follows, quote_weights)
        evidence["quoted_reason"] = names_the_same if wording.missing else reason * ~is_own_bug
    return evidence


class _SharedWords:
    """Each place where one of the passages has one of the query's words."""

    def __init__(self, words: list[str], candidates: Passages) -> None:
        ids = np.array(term_ids(words), np.uint32)
        order = ids.argsort()
        # Most terms are ruled out by a table of the ids' last bits, which is much quicker than a search for each.
        possible = np.zeros(1 << 16, np.bool_)
        possible[ids.astype(np.uint16)] = True
        places = np.flatnonzero(possible.take(candidates.terms.astype(np.uint16)))
        columns = order[ids[order].searchsorted(candidates.terms[places]) % len(ids)]
        is_same = ids[columns] == candidates.terms[places]
        self._places, self._columns = places[is_same], columns[is_same]

        lengths = candidates.rows["length"]
        ends = lengths.cumsum()
        self._rows = ends.searchsorted(self._places, "right")
        self._is_in_title = self._places < (ends - lengths + candidates.rows["title_length"])[self._rows]
        self._shape = len(lengths), len(words)

    def times(self, *, in_title: bool = False) -> NDArray[np.intp]:
        """For each passage and word, how often it occurs."""
        cells = self._rows * self._shape[1] + self._columns
        cells = cells[self._is_in_title] if in_title else cells
        return np.bincount(cells, minlength=math.prod(self._shape)).reshape(self._shape)

    def follows(self, sequence: NDArray[np.intp]) -> NDArray[np.bool_]:
        """For each passage and word of the sequence, whether the passage has it right after the word before."""
        passages, words = self._shape
        pairs = np.zeros((words, words), np.intp)  # Each pair in the sequence gets a number, and the others 0.
        pairs[sequence[:-1], sequence[1:]] = np.arange(1, len(sequence))
        first = np.flatnonzero(self._places[1:] - self._places[:-1] == 1)
        held = np.zeros((passages, len(sequence)), np.bool_)
        held[self._rows[first], pairs[self._columns[first], self._columns[first + 1]]] = True
        held[:, 1:] = held[:, pairs[sequence[:-1], sequence[1:]]]
        held[:, 0] = False
        return held


def _quotes(follows: NDArray[np.bool_], weights: Measures) -> tuple[Measures, Measures]:
    """For each passage, the share of the query that it has in runs of words, and the weight of the heaviest run."""
    in_a_run = follows.copy()
    in_a_run[:, :-1] |= follows[:, 1:]
    so_far = weights.cumsum()
    before_the_run = np.maximum.accumulate(~follows * (so_far - weights), axis=1)
    return (in_a_run * weights).sum(axis=1) / so_far[-1], (follows * (so_far - before_the_run)).max(axis=1)


def _quoted_reason(
    wording: Wording, holds: NDArray[np.bool_], follows: NDArray[np.bool_], weights: Measures
) -> Measures:
    """For each passage, from 0 to 1, how telling the best of the error's reasons is that it quotes word for word."""
    best = np.zeros(len(holds))
    for reason in wording.reasons:
        is_quoted, weight = np.ones(len(holds), np.bool_), 0.0
        for run in reason:
            starts = (start for start in range(len(weights)) if wording.terms[start : start + len(run)] == run)
            if (start := next(starts, None)) is not None:
                is_quoted &= holds[:, start] & follows[:, start + 1 : start + len(run)].all(axis=1)
                weight += weights[start : start + len(run)].sum()
        best = np.maximum(best, is_quoted * min(weight / _TELLING_REASON, 1))
    return best
