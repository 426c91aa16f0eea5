"""The errors that a lesson quotes or keeps, and the values in an error that tell it from a lookalike."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from bhived_server.search.words import FILLER, terms
from bhived_spec import errors

Slot = tuple[str, str]
"""Where a value stands, and its first term. No word has a colon, so an index can hold the first as a term."""

SUBJECTS = MISSING, ENDPOINT = "missing:", "endpoint:"
"""The places of values that are the whole point of their message. Any other is named by the word before it."""
_BARE_QUOTE, _TROUBLE = re.compile(errors.BARE_QUOTE), re.compile(f"{errors.BARE_QUOTE}|{errors.TROUBLE}")


def quotes_in(text: str) -> list[str]:
    """Words between quotation marks, code that reports trouble, and sentences that are errors or start with one."""
    quoted = [quote for quote in map("".join, re.findall(errors.QUOTE, text)) if len(terms(quote)) >= 3]
    sentences = [each for each in re.split(r"\n|\. ", text) if ": " in each]
    starts = [each.partition(": ")[0] for each in sentences if not text.startswith(each)]  # Titles have that form.
    code = map("".join, re.findall(r"``(?!`)([^\n]+?)``(?!`)|`([^`\n]+)`", text))
    spans = [span for span in (*code, *starts) if span.count(" ") >= 2]
    for pattern, candidates in (_TROUBLE, spans), (_BARE_QUOTE, sentences):
        quoted += [each for each in candidates if not any(old in each for old in quoted) and pattern.search(each)]
    return quoted


def plain(line: str) -> str:
    return re.sub(errors.INCIDENTAL, " ", line)


def values_in(line: str) -> list[str]:
    return list(map("".join, re.findall(errors.VALUE, line)))


def message_terms(quote: str) -> list[str]:
    """What any error like this one has, whatever it is about."""
    quote = plain(quote)
    values = set(terms(" ".join(values_in(quote))))
    return [
        term for term in dict.fromkeys(terms(quote)) if term not in FILLER | values and not re.match(r"\d{4}", term)
    ]


def slots(text: str, values: Sequence[str]) -> set[Slot]:
    """None if it has a placeholder for a subject, since it is then about any."""
    heads, subjects = set(map(_head, values)), list(map("".join, re.findall(errors.SUBJECT, text)))
    if any(re.match(errors.PLACEHOLDER, subject) for subject in subjects):
        return set()
    found = {(f"after:{before}", word) for before, word in pairwise(terms(text)) if word in heads}
    return found | {(MISSING, _head(subject)) for subject in subjects} | endpoints(text.partition(": ")[0])


def slots_of_a_lesson(title: str, text: str, quoted: Sequence[str]) -> set[Slot]:
    """Values count only in what it quotes and in its title, but subjects also in the middle of a sentence."""
    said = "\n".join([*quoted, title])
    in_prose = set() if re.search(errors.SUBJECT, said) else slots(text, ())
    return slots(said, values_in(said)) | in_prose | endpoints(f"{title}\n{text}")


def endpoints(text: str) -> set[Slot]:
    return {(ENDPOINT, _head(name)) for name in re.findall(errors.ENDPOINT, text)} if "/" in text else set()


def marks(words: Sequence[str], quoted: set[Slot], kept: set[Slot], all_kept: Sequence[set[Slot]]) -> list[str]:
    """The index terms that say which values a lesson with these words is about.

    Those are what is missing, and any other that it names outside of the error. But if the failures that it keeps
    have several values in one place, the value there does not matter.
    """
    named = {(place, head) for place, head in quoted if words.count(head) > (place != ENDPOINT) or place == MISSING}
    named |= {(place, head) for place, head in kept - quoted if head in words or place == MISSING}
    shared = set.intersection(*all_kept) if all_kept else set()
    places = Counter(place for one in all_kept for place in {place for place, _ in one - shared})
    varying = {place for place, failures in places.items() if failures > 1}
    return sorted({place for place, _ in named} - varying | {p + head for p, head in named if p in SUBJECTS})


def _head(value: str) -> str:
    return next((term for term in terms(value) if not term.isdigit()), "")
