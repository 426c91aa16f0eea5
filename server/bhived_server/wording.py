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

SAME = 0.9
"""The Jaccard similarity from which texts can be duplicates."""
RELATED = 0.75
"""The Jaccard similarity, of subject words, from which one text can contradict another."""

_BANDS, _ROWS = 10, 3
_HASHES = struct.Struct(f"<{_BANDS * _ROWS}I")

_FILLER = frozenset(
    "a also an are be been did do does has have is it its just please really simply so that the "  # noqa: SIM905
    "these this those very was were will you your".split()
)
_NEGATIONS = frozenset(
    "avoid cannot cant didnt doesnt dont except isnt neither never no nobody non none nor not nothing "  # noqa: SIM905
    "unless without wont wrong incorrect false fails failed "
    "nicht kein keine nie niemals ohne pas jamais sans nunca sin não mai senza niet geen не нет "
    "不 没 沒 别 勿 未 無 无".split()
)
_NUMBERS = frozenset(
    "zero one two three four five six seven eight nine ten hundred thousand million once twice half".split()  # noqa: SIM905
)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_CODE_OR_WORD = re.compile(rf"`+([^`]+)`+|([{_UNSPACED}]|[^\s`{_UNSPACED}]+)")
_PLAIN = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    """In order. Plain words are in lower case; numbers, identifiers and code are as written."""
    exact: tuple[str, ...]
    """The numbers, identifiers and code among them."""

    @classmethod
    def of(cls, text: str) -> "Wording":
        words: list[str] = []
        exact: list[str] = []
        for code, chunk in _CODE_OR_WORD.findall(unicodedata.normalize("NFC", text).replace("’", "'")):
            word, is_plain = _read_word(chunk)
            found = code.split() or word.split()
            words += found
            if not is_plain:
                exact += found
        return cls(tuple(words), tuple(exact))

    @property
    def meaningful(self) -> list[str]:
        return [word for word in self.words if word not in _FILLER]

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
        # Outside ASCII we cannot tell a harmless word from a negation.
        return added is not None and all(word.isascii() and word not in _NEGATIONS for word in added)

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


@lru_cache(maxsize=4096)
def _read_word(chunk: str) -> tuple[str, bool]:
    """The word without its sentence's punctuation, and whether it is plain."""
    word = chunk.lstrip("\"'(“‘").rstrip("\"')”.,;:!?。，、！？")
    if not word:
        return chunk, False  # Punctuation on its own is an argument, as in `cd ..`.
    lower = word.lower()
    is_camel_case = not (word[1:] == lower[1:] or word.isupper())
    if not _PLAIN.fullmatch(lower) or is_camel_case:
        return word, False
    if lower.endswith("n't"):
        return "not", True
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
