"""Splits text into the terms that keyword search compares."""

import re
import unicodedata
import zlib
from collections.abc import Iterable

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer


def _analyzer(language: str) -> TextAnalyzer:
    words = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(100)).filter(Filter.lowercase())
    return words.filter(Filter.ascii_fold()).filter(Filter.stemmer(language)).build()


_ANALYZER = _analyzer("english")
_STEMMERS = [
    (re.compile("[\u0370-\u03ff]"), _analyzer("greek")),
    (re.compile("[\u0400-\u04ff]"), _analyzer("russian")),
    (re.compile("[\u0600-\u06ff]"), _analyzer("arabic")),
    (re.compile("[\u0b80-\u0bff]"), _analyzer("tamil")),
]
"""For the scripts that tell their language well enough."""
# Stress marks, the vowel points of Hebrew and Arabic, and Arabic's stretching, which writers mostly leave out.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where a word need not end at a space.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

_COMPOUND = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]++(?:[_-]++[A-Za-z0-9]++)+")
_HUMPED = re.compile(r"(?<![A-Za-z])[A-Z]*+[a-z]++[A-Z][A-Za-z]*")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# QueueStalled, ECONNREFUSED, pool_timeout, legacy-peer-deps, E0277. Shorter ones, like GitHub, mostly name products.
_NAME = re.compile(r"(?=.{11}).*?(?:[a-z][A-Z]|[A-Z]{2}|_|-.*-)|[A-Z]+\d{3}")
_UNMISTAKABLE_LENGTH = 16
_WORD = re.compile(r"\w++(?:-++\w++)*", re.ASCII)


def terms(text: str) -> list[str]:
    """The words of a text in order, in lower case and stemmed. Unspaced scripts give overlapping pairs."""
    if text.isascii():
        return _ANALYZER.analyze(text)
    # Native code refuses a lone surrogate, such as half an emoji.
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", _HALF_CHARACTER.sub(" ", text)))
    words = _ANALYZER.analyze(_UNSPACED.sub(_overlapping_pairs, text))
    return [word if word.isascii() else _stem(word) for word in words]


def compounds(text: str) -> list[str]:
    """Names such as `max_overflow` and `no-cache` as one term each, since they are rarer than their words."""
    return [name.lower().replace("-", "_") for name in _COMPOUND.findall(text)]


def humps(text: str) -> list[str]:
    """The words inside names such as `QueueStalled`."""
    return terms(" ".join(_HUMP.findall(" ".join(_HUMPED.findall(text)))))


def names(text: str) -> dict[str, float]:
    """The terms that are written like names in a program, each with how unlikely a namesake is, from 0 to 1."""
    return {
        term: 1 if word[-1].isdigit() else min(len(word) / _UNMISTAKABLE_LENGTH, 1)
        for word in filter(_NAME.match, _WORD.findall(text))
        for term in compounds(word) or terms(word)
    }


def term_ids(words: Iterable[str]) -> list[int]:
    """An index holds these in place of words, so it needs no dictionary. Two words rarely share one."""
    return list(map(zlib.crc32, map(str.encode, words)))


def _stem(word: str) -> str:
    stemmer = next((stemmer for script, stemmer in _STEMMERS if script.match(word)), None)
    return "".join(stemmer.analyze(word.replace("ё", "е"))) if stemmer else word


def _overlapping_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(len(run) - 1, 1)))} "


FILLER = frozenset(
    terms("""
        a about after again ahead all also am an and any anyone anything are aren as at be because been before
        both but by can cannot continue cool could couldn d did didn do does doesn don done each even ever for
        from get got great had has hasn have haven he hello her here hey hi him his how i if in into is isn it
        just know let like ll m may maybe me might more most much must my need no nope nor not now of ok okay
        on one or other our out over please proceed re really s she should so some something sorry still such
        sure t than thanks that the their them then there these they thing think this those though to too up
        us ve very want was wasn way we well were what when where whether which while who why will with won
        would yeah yep yes yet you your

        das dem den der die ein für ich ist mit nicht und von wie wird zu
        avec dans de des est et il je la le les pas pour que un
        com como con del el en es las los não para por se uma una
        в и как на не по при с у что это я
    """)
)
"""The terms that say nothing about a subject, in English, and the commonest of a few other languages."""
