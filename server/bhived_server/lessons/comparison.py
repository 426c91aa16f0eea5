"""Whether two texts say the same thing, or the opposite.

A wrong "same" loses a lesson, and a wrong "different" only stores one more. So texts agree only when one
is the other plus a few plain words: a word that is swapped or moved could be `npm` for `pnpm`.
"""

import hashlib
import re
import struct
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from bhived_server.search.words import FILLER, terms

SAME = 0.9
"""The Jaccard similarity from which texts can be duplicates."""
RELATED = 0.75
"""The Jaccard similarity, of subject words, from which one text can contradict another."""

_BANDS, _ROWS = 10, 3
_HASHES = struct.Struct(f"<{_BANDS * _ROWS}I")


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WEIGHTLESS = _word_set(
    "a also an are be been did do does has have is it its just please really simply so that the these this "
    "those very was were will you your"
)
_NEGATIONS = _word_set(
    "avoid cannot cant couldnt didnt doesnt dont isnt neither never no non none nor not shouldnt without "
    "wont nicht kein keine nie niemals ohne pas jamais sans nunca sin não mai senza niet geen "
    "не нет 不 没 沒 别 勿"
)
_RESERVATIONS = _NEGATIONS | _word_set(
    "although bad barely breaks broken but dangerous deprecated disable except fail failed failing fails "
    "false hardly however if impossible incorrect instead mistake nobody nothing obsolete only outdated "
    "rarely seldom skip stop stopped though unable unless unnecessary unsafe until useless wrong"
)
_NUMBERS = _word_set("zero one two three four five six seven eight nine ten hundred thousand once twice half")
_OFF_TOPIC = FILLER.union(terms(" ".join([*_RESERVATIONS, "make try use work"])))
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_CODE_OR_WORD = re.compile(rf"(?<!`)`++([^`]++)`+|([{_UNSPACED}]|[^\s`{_UNSPACED}]+)")
_PLAIN = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    """In order. Plain words are in lower case; numbers, identifiers and code are as written."""
    exact: tuple[str, ...]
    """The numbers, identifiers and code among them."""
    names: frozenset[str]
    """The plain words that have a capital in mid-sentence."""

    @classmethod
    def of(cls, text: str) -> "Wording":
        words: list[str] = []
        exact: list[str] = []
        text = unicodedata.normalize("NFC", text.lower() if text.isupper() else text).replace("’", "'")
        for code, chunk in _CODE_OR_WORD.findall(text):
            word, is_plain = _read_word(chunk)
            found = code.split() or word.split()
            words += found
            if not is_plain:
                exact += found
        return cls(tuple(words), tuple(exact), frozenset(name.lower() for name in _NAME.findall(text)))

    @property
    def meaningful(self) -> list[str]:
        return [word for word in self.words if word not in _WEIGHTLESS]

    @property
    def subject(self) -> list[str]:
        """What the text is about, whether it affirms or denies it."""
        return [word for word in self.meaningful if word not in _NEGATIONS]

    def similarity(self, other: "Wording") -> float:
        return _jaccard(self.words, other.words)

    def relatedness(self, other: "Wording") -> float:
        return _jaccard(self.subject, other.subject)

    def agrees_with(self, other: "Wording") -> bool:
        if self.exact != other.exact or self.similarity(other) < SAME:
            return False
        added = _added_words(*sorted((self.meaningful, other.meaningful), key=len))
        weighty = _RESERVATIONS | self.names | other.names
        # Outside ASCII we cannot tell a harmless word from a negation.
        return added is not None and all(word.isascii() and word not in weighty for word in added)

    def denies(self, other: "Wording") -> bool:
        """The same statement, with a negation more or less."""
        negations = [len(text.meaningful) - len(text.subject) for text in (self, other)]
        return negations[0] != negations[1] and self.subject == other.subject

    def fingerprints(self, team: str) -> set[int]:
        """MinHash bands. Related texts of one team with the same exact words all but surely share one."""
        minima = _HASHES.pack(*map(min, zip(*map(_hashes, set(self.subject) or {""}), strict=True)))
        salt = hashlib.sha256("\0".join((team, *self.exact)).encode()).digest()
        size = len(minima) // _BANDS
        bands = (minima[start : start + size] for start in range(0, len(minima), size))
        return {int.from_bytes(hashlib.sha256(salt + band).digest()[:6]) for band in bands}


def shared_topic(first: str, second: str) -> float:
    """How many of the shorter text's telling words are in the other, from 0 to 1."""
    fewer, more = sorted((set(terms(text)) - _OFF_TOPIC for text in (first, second)), key=len)
    return len(fewer & more) / len(fewer) if fewer else 0.0


@lru_cache(maxsize=4096)
def _read_word(chunk: str) -> tuple[str, bool]:
    """The word without its sentence's punctuation, and whether it is plain."""
    word = chunk.lstrip("\"'(“‘").rstrip("\"')”.,;:!?。，、！？")
    if not word:
        return chunk, False  # Punctuation on its own is an argument, as in `cd ..`.
    lower = word.lower()
    if lower.endswith("n't"):
        return "not", True
    has_inner_capitals = word[1:] != lower[1:] and lower not in _RESERVATIONS and lower not in _WEIGHTLESS
    if has_inner_capitals or not _PLAIN.fullmatch(lower):
        return word, False
    return lower, lower not in _NUMBERS


@lru_cache(maxsize=4096)
def _hashes(word: str) -> tuple[int, ...]:
    return _HASHES.unpack(hashlib.shake_128(word.encode()).digest(_HASHES.size))


def _jaccard(first: Sequence[str], second: Sequence[str]) -> float:
    union = len({*first, *second})
    return len({*first} & {*second}) / union if union else 1.0


def _added_words(shorter: Sequence[str], longer: Sequence[str]) -> list[str] | None:
    """What `longer` adds to `shorter`. None if it also drops, swaps or moves a word."""
    added, matched = [], 0
    for word in longer:
        if matched < len(shorter) and word == shorter[matched]:
            matched += 1
        else:
            added.append(word)
    return added if matched == len(shorter) else None
