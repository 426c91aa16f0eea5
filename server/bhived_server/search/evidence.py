"""Measures what speaks for each candidate passage. Every word counts by its rarity.

The tables here have a row for each passage, and a column for each of the query's words.
"""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bhived_server.search import quotes
from bhived_server.search.query import Line
from bhived_server.search.segment import Passages
from bhived_server.search.words import FILLER, names, term_ids, terms
from bhived_spec import errors

Measures = NDArray[np.float64]
Evidence = dict[str, Any]
"""By name, a measure for each passage, or one that holds for all."""

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.75  # BM25's b
_USUAL_LENGTH = 140  # terms
_FILLER_IN_A_QUOTE = 0.1  # The weight of a filler word there, on the scale of rarity.
_RARE_NAME = 0.7  # A query's names count in full once their weights add up to this.
_IN_TITLE = 0.5  # What a name earns on top for standing in the title.
_FILLER_IN_PROSE = 0.4  # The share of filler words in what people write.
_VERY_CHATTY = 30  # filler words
_LONG_TEXT = 150  # terms
_TELLING_MESSAGE = 1.0  # One whose words weigh less, such as "not found", is never quoted in full.
_LINES_WITH_NAMES = 3  # An error's name or code often has a line of its own.
_LATER_LINE = 0.15  # How much better it must match to be chosen, for each doubling or so of its rank.


def bm25(times: NDArray[Any], lengths: NDArray[Any]) -> Measures:
    """What a term counts for, if a passage of this length holds it so many times."""
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY / _USUAL_LENGTH * lengths)
    counted: Measures = times * (_SATURATION + 1) / (times + damping)
    return counted


def of_a_question(line: Line, rarities: dict[str, float], candidates: Passages) -> Evidence:
    shared = _SharedWords([*line.keywords, *line.terms], candidates)
    weights, written_as_names = shared.row(rarities), names(line.text)
    times = shared.times + shared.in_title  # The title counts twice.
    name_weights = (weights * shared.row(written_as_names)) ** 2
    named = (shared.holds + _IN_TITLE * (shared.in_title > 0)) @ name_weights / max(name_weights.sum(), _RARE_NAME)
    filler_count = sum(term in FILLER for term in line.terms)
    like_prose = min(filler_count / len(line.terms) / _FILLER_IN_PROSE, 1)
    length = min(len(line.terms) / _LONG_TEXT, 1)
    sequence = shared.columns(line.terms)
    lengths = candidates.rows["fields"][:, :2].sum(axis=1, keepdims=True)
    return {
        "keywords": bm25(times, lengths) @ weights / math.sqrt(weights.sum() + 1e-9),
        "longest_quote": np.log1p(_heaviest_run(shared.follows(sequence), weights[sequence].clip(_FILLER_IN_A_QUOTE))),
        # A short question names a thing on purpose, whereas a log or a task is full of names that happen to be there.
        "names": named * like_prose * (1 - length),
        "title": shared.field_shares[:, 0],
        "own_bug": _is_own_bug(line),
        "has_every_keyword": shared.holds[:, : len(line.keywords)].all(axis=1) & (not filler_count),
        "length": length,
        "chattiness": min(filler_count / _VERY_CHATTY, 1),  # Chat around a problem lowers every cosine.
        "constant": 1,
    }


def of_a_failure(lines: list[Line], rarities: dict[str, float], candidates: Passages) -> Evidence:
    """Each passage is measured by the first line, and by the line that it quotes best."""
    marks = [mark for line in lines for slot in line.slots for mark in slot]
    shared = _SharedWords([*rarities, *(term for line in lines for term in line.terms), *marks], candidates)
    weights = shared.row(rarities)
    error_names = names(" ".join(re.findall(r"\b[A-Z]\w+", " ".join(line.text for line in lines[:_LINES_WITH_NAMES]))))
    by_line = [_of_a_line(line, weights, shared) for line in lines]
    fits = [each["quoted"] * each["words"] - _LATER_LINE * math.log(rank) for rank, each in enumerate(by_line, start=1)]
    first, chosen = by_line[0], (np.argmax(fits, axis=0), np.arange(len(candidates.rows)))
    best = {name: np.array([each[name] for each in by_line])[chosen] for name in first}
    title = shared.field_shares[:, 0]
    return {
        "quoted": best["quoted"],
        "words": best["words"],
        "first_line": first["words"],
        "first_line_quoted": first["quoted"],
        "name": (shared.holds * weights * shared.row(error_names)).max(axis=1) ** 2,
        "rare_word": (shared.holds * weights).max(axis=1) * (1 - best["quoted"]),
        "whole_quote": shared.field_shares[:, 2:].max(axis=1) ** 2,  # The failure has an error that the passage quotes.
        "is_a_note": candidates.rows["fields"][:, 2] == 0,  # It quotes none.
        "only_kept": candidates.rows["only_kept"],
        "title": title,
        "general_page": title * np.maximum(first["own_bug"], best["own_bug"]),
        "other_value": (first["other_value"] | best["other_value"]) * best["quoted"],
        "other_subject": first["other_subject"] | best["other_subject"],
        "constant": 1,
    }


def _of_a_line(line: Line, weights: Measures, shared: "_SharedWords") -> Evidence:
    sequence, keywords = shared.columns(line.terms), shared.columns(line.keywords)
    follows, values = shared.follows(sequence), set(terms(" ".join(line.values))) & set(line.keywords)
    values_held = (shared.holds * weights)[:, shared.columns(list(values))].min(axis=1, initial=bool(values))
    # Values that a passage lacks are left out here, since the measures below judge those.
    counts = (values_held > 0)[:, None] | np.array([term not in values for term in line.terms])
    message, in_a_run = counts * weights[sequence].clip(_FILLER_IN_A_QUOTE), follows | np.roll(follows, -1, axis=1)
    places, heads = (shared.holds[:, shared.columns([slot[side] for slot in line.slots])] for side in (0, 1))
    is_subject = np.array([place in quotes.SUBJECTS for place, _ in line.slots], np.bool_)
    return {
        "quoted": (in_a_run * message).sum(axis=1) / message.sum(axis=1).clip(_TELLING_MESSAGE),
        "words": np.log1p(shared.holds[:, keywords] @ weights[keywords] ** 2),
        "other_value": (places & ~heads).any(axis=1),
        "other_subject": (places & ~heads & is_subject).any(axis=1),
        # A page on "KeyError" as such tells a model nothing new, unlike one that has this error's rare values.
        "own_bug": _is_own_bug(line) * (1 - values_held),
    }


def _is_own_bug(line: Line) -> bool:
    return bool(re.search(errors.OWN_BUG, line.text)) and not re.search(errors.OUTSIDE_CAUSE, line.text)


class _SharedWords:
    """Each place where one of the passages has one of the query's words."""

    def __init__(self, words: list[str], candidates: Passages) -> None:
        self._words = {word: column for column, word in enumerate(dict.fromkeys(words))}
        ids = np.array(term_ids(self._words), np.uint32)
        order = ids.argsort()
        # Most terms are ruled out by a table of the ids' last bits, which is much quicker than a search for each.
        possible = np.zeros(1 << 16, np.bool_)
        possible[ids.astype(np.uint16)] = True
        places = np.flatnonzero(possible.take(candidates.terms.astype(np.uint16)))
        columns = order[ids[order].searchsorted(candidates.terms[places]) % len(ids)]
        is_same = ids[columns] == candidates.terms[places]
        places, columns = places[is_same], columns[is_same]

        lengths = candidates.rows["fields"]
        cells = lengths.cumsum().searchsorted(places, "right")
        self.field_shares = np.bincount(cells, minlength=lengths.size).reshape(lengths.shape) / (lengths - 1).clip(1)
        """For each passage and field, the share of its words that the query has."""
        rows, fields = np.divmod(cells, lengths.shape[1])
        self.times, self.in_title = (
            np.bincount((rows * len(ids) + columns)[fields < end], minlength=len(lengths) * len(ids)).reshape(
                -1, len(ids)
            )
            for end in (2, 1)
        )
        self.holds = self.times > 0
        first = np.flatnonzero((np.diff(places) == 1) & (fields[1:] < 2))
        self._pairs, self._rows_of_pairs = columns[first] * len(ids) + columns[first + 1], rows[first]

    def columns(self, words: list[str]) -> NDArray[np.intp]:
        return np.array([self._words[word] for word in words], np.intp)

    def row(self, by_word: dict[str, float]) -> Measures:
        return np.array([by_word.get(word, 0) for word in self._words], np.float64)

    def follows(self, sequence: NDArray[np.intp]) -> NDArray[np.bool_]:
        """For each passage and word of the sequence, whether the passage has it right after the word before."""
        held = np.zeros((len(self.holds), len(sequence)), np.bool_)
        found, steps = np.nonzero(self._pairs[:, None] == sequence[:-1] * len(self._words) + sequence[1:])
        held[self._rows_of_pairs[found], steps + 1] = True
        return held


def _heaviest_run(follows: NDArray[np.bool_], weights: Measures) -> Measures:
    so_far = weights.cumsum()
    before_the_run = np.maximum.accumulate(~follows * (so_far - weights), axis=1)
    heaviest: Measures = (follows * (so_far - before_the_run)).max(axis=1)
    return heaviest
