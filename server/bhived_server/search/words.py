"""Splits text into the terms that keyword search compares."""

import re

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(64))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no space marks where a word ends.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


def terms(text: str) -> list[str]:
    """The words of a text in order, in lower case and stemmed."""
    return ANALYZER.analyze(spaced(text))


def spaced(text: str) -> str:
    """Text that is ready for the analyzer: scripts without spaces become overlapping pairs."""
    return text if text.isascii() else _UNSPACED.sub(_pairs, well_formed(text))


def well_formed(text: str) -> str:
    """Drops lone surrogates, such as half an emoji, which native libraries refuse."""
    return _HALF_CHARACTER.sub(" ", text)


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(len(run) - 1, 1)))} "
