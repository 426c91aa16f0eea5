"""Splits text into the terms that keyword search compares."""

import re
import unicodedata

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(100))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where a word need not end at a space.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

FILLER = frozenset(
    _ANALYZER.analyze("""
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
    """)
)
"""The terms that say nothing about a subject, in English and, the commonest only, in its neighbours."""


def terms(text: str) -> list[str]:
    """The words of a text in order, in lower case and stemmed. Unspaced scripts give overlapping pairs."""
    if not text.isascii():
        # Native code refuses a lone surrogate, such as half an emoji.
        text = unicodedata.normalize("NFKC", _HALF_CHARACTER.sub(" ", text))
        text = _UNSPACED.sub(_overlapping_pairs, text)
    return _ANALYZER.analyze(text)


def _overlapping_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(len(run) - 1, 1)))} "
