"""One rule for every syntax: a value that looks generated, a few words from a name such as DB_PASSWORD."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from bhived.guard._names import kind_told_by, may_hold_a_name
from bhived.guard._scan import MASK, Span, pieces, regex
from bhived.guard._values import is_chosen_password, is_generated, is_pinned_commit, is_uuid

# A word of eight characters or more, with a digit or a capital after its first letter.
_SYMBOLS = "_.~+/%$!@#*^&?-"
_PART = rf"[\w{_SYMBOLS}]"
_VALUE = rf"(?<!{_PART})(?={_PART}{{8}}).[a-z{_SYMBOLS}]*+[A-Z\d]{_PART}*+=*"
_WORD = r"[A-Za-z][\w-]*"

_MOST_CHARACTERS_BACK, _MOST_WORDS_BACK = 400, 8
_MOST_CHARACTERS_AHEAD, _MOST_WORDS_AHEAD = 80, 4
# In a list or a column, only the first value stands near the name.
_MOST_CHARACTERS_BETWEEN_ITEMS = 80
# Services use UUIDs for far more ids than keys, so one has to be right beside its name.
_MOST_WORDS_BACK_FOR_UUID = 2
# These labels say nothing, so the value's name is further up, past a description or a type, or else follows it.
_GENERIC_LABELS = frozenset({"value", "values", "default", "string", "body", "data"})
_MOST_WORDS_BACK_FROM_GENERIC_LABEL = 40
# The name may also follow in `echo ... | docker secret create`, "use ... as the password" and "... is the key".
_HANDS_OVER = r"(?i)\b(?:echo|printf|use|enter)\b[^\n|]{0,20}\Z"
# A value under one of these labels identifies something, whatever was said before it.
_ID_LABEL = (
    r"u?u?ids?|guid|commit|sha|hash|digest|checksum|fingerprint|thumbprint|etag|rev|revision|version|request|trace"
    r"|span|ray|ref|arn|name|app|application|tenant|client|org|organization|project|account|user|container|pod|image"
    r"|job|run|build|branch|file|kid|nonce|integrity|md|public|pub|basic"
    r"|conversation|cursor"
)
# Hexadecimal after one of these is a commit or an account, as in "the token leak was fixed in 3f2a...".
_BEFORE_A_PLACE_OR_OWNER = (" in ", " at ", " for ")
# In a list, the label stands before the first value.
_EARLIER_IDS = r"""\[(?:\s*\\?["'][\da-f-]++\\?["'],)+"""


class _Item(NamedTuple):
    kind: str
    length: int


def find_nearby(text: str, lowered: str, known: list[Span]) -> list[Span]:
    """`known` are the credentials that their syntax gave away, in order. This looks at the text between them."""
    if not may_hold_a_name(lowered):
        return []
    spans: list[Span] = []
    kind_of = cache(_kind_of)  # Logs repeat themselves. The cache holds secrets, so it ends with this call.
    for previous, (end, *_) in pairwise([(0, 0, ""), *known, (len(text), 0, "")]):
        for match in regex(_VALUE).finditer(text, previous[1], end):
            value, start = match[0].rstrip(".?"), match.start()
            # A name that has had its value says nothing about the next one.
            preceding = text[max(previous[1], start - _MOST_CHARACTERS_BACK) : start].rpartition(MASK)[2]
            following = text[match.end() : min(end, match.end() + _MOST_CHARACTERS_AHEAD)]
            is_in_list = previous[2] and start - previous[1] < _MOST_CHARACTERS_BETWEEN_ITEMS
            item_before = _Item(previous[2], previous[1] - previous[0]) if is_in_list else None
            if kind := kind_of(value, preceding, following, item_before):
                previous = start, start + len(value), kind
                spans.append(previous)
    return spans


def _kind_of(value: str, preceding: str, following: str, item_before: _Item | None) -> str | None:
    if not (item_before or may_hold_a_name(f"{preceding} {following}".lower())):
        return None
    suits_any_kind = is_generated(value)
    if not (suits_any_kind or is_chosen_password(value, is_quoted=preceding.endswith(("'", '"')))):
        return None
    words = regex(_WORD).findall(regex(_EARLIER_IDS).sub("[", preceding))
    if _is_labelled_as_id(value, words, preceding):
        return None
    kind = _kind_named_before(words, value)
    if not kind and item_before and (not words or len(value) == item_before.length):
        kind = item_before.kind
    kind = kind or _kind_named_after(words, preceding, following)
    return kind if suits_any_kind or kind == "password" else None


def _kind_named_before(words: list[str], value: str) -> str | None:
    if _label(words) in _GENERIC_LABELS:
        reach = _MOST_WORDS_BACK_FROM_GENERIC_LABEL
    else:
        reach = _MOST_WORDS_BACK_FOR_UUID if is_uuid(value) else _MOST_WORDS_BACK
    return _first_kind(reversed(list(pairwise(["", *words][-reach - 1 :]))))


def _kind_named_after(words: list[str], preceding: str, following: str) -> str | None:
    is_handed_over = following.startswith(" is ") or regex(_HANDS_OVER).search(preceding[-30:])
    if not (is_handed_over or _label(words) in _GENERIC_LABELS):
        return None
    # The end of a record, or of a paragraph, ends the search: the next name has a value of its own.
    rest = regex(r"[})]|\n\s*(?:\n|- )|\. ").split(following)[0]
    return _first_kind(pairwise(["", *regex(_WORD).findall(rest)[:_MOST_WORDS_AHEAD]]))


def _first_kind(words_with_the_one_before: Iterable[tuple[str, str]]) -> str | None:
    return next(filter(None, (kind_told_by(word, before) for before, word in words_with_the_one_before)), None)


def _label(words: list[str]) -> str:
    """The end of the last word, such as `id` for `requestId`."""
    return pieces(words[-1].rstrip("0123456789_-"))[-1].lower() if words else ""


def names_an_id(word: str) -> bool:
    return bool(regex(_ID_LABEL).fullmatch(_label(regex(_WORD).findall(word))))


def _is_labelled_as_id(value: str, words: list[str], preceding: str) -> bool:
    if is_pinned_commit(value, preceding):
        return True
    if preceding.endswith(_BEFORE_A_PLACE_OR_OWNER) and regex(r"[\da-f-]+").fullmatch(value):
        return True
    if not regex(_ID_LABEL).fullmatch(_label(words)):
        return False
    is_in_list = regex(r"\[[^\]]*\Z").search(preceding)
    is_next_column = preceding.rstrip(" `\"'").endswith(("|", ",")) and not is_in_list
    is_owner = regex(r"(?i)password (?:for|of)\b[^\n]*\Z").search(preceding)  # "the password for the app: ..."
    return not (is_next_column or is_owner)
