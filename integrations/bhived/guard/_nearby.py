"""One rule for every syntax: a value that looks generated, a few words after a name such as DB_PASSWORD."""

from itertools import pairwise

from bhived.guard._names import TELLING_STEMS, kind_told_by
from bhived.guard._scan import MASK, Span, pieces, regex
from bhived.guard._values import is_chosen_password, is_generated, is_uuid

# A word of eight characters or more, with a digit or a capital after its first letter.
_SYMBOLS = "_.~+/%$!@#*^&?-"
_PART = rf"[\w{_SYMBOLS}]"
_VALUE = rf"(?<!{_PART})(?={_PART}{{8}}).[a-z{_SYMBOLS}]*+[A-Z\d]{_PART}*+=*"

_MOST_CHARACTERS_BACK = 400
_MOST_WORDS_BACK = 8
# In a list or a column, only the first value stands near the name.
_MOST_CHARACTERS_BETWEEN_ITEMS = 80
# Services use UUIDs for far more ids than keys, so one has to be right beside its name.
_MOST_WORDS_BACK_FOR_UUID = 2
# A value under one of these labels belongs to a name further up, past a description or a type.
_GENERIC_LABELS = frozenset({"value", "values", "default", "string", "body", "data"})
_MOST_WORDS_BACK_FROM_GENERIC_LABEL = 40
# A value under one of these labels identifies something, whatever was said before it.
_ID_LABEL = (
    r"u?u?ids?|guid|commit|sha|hash|digest|checksum|fingerprint|thumbprint|etag|rev|revision|version|request|trace"
    r"|span|ray|ref|arn|name|app|application|tenant|client|org|organization|project|account|user|container|pod|image"
    r"|job|run|build|branch|file|kid|nonce|integrity|md|public|pub"
)


def find_nearby(text: str, lowered: str, known: list[Span]) -> list[Span]:
    """`known` are the credentials that their syntax gave away, in order. This looks at the text between them."""
    if not any(map(lowered.__contains__, TELLING_STEMS)):
        return []
    spans: list[Span] = []
    for previous, following in pairwise([(0, 0, ""), *known, (len(text), 0, "")]):
        for match in regex(_VALUE).finditer(text, previous[1], following[0]):
            value = match[0].rstrip(".?")
            if kind := _kind_of(text, match.start(), value, previous):
                previous = match.start(), match.start() + len(value), kind
                spans.append(previous)
    return spans


def _kind_of(text: str, start: int, value: str, previous: Span) -> str | None:
    previous_start, previous_end, previous_kind = previous
    # A name that has had its value says nothing about the next one.
    preceding = text[max(previous_end, start - _MOST_CHARACTERS_BACK) : start].rpartition(MASK)[2]
    follows_closely = previous_kind and start - previous_end < _MOST_CHARACTERS_BETWEEN_ITEMS
    if not follows_closely and not any(map(preceding.lower().__contains__, TELLING_STEMS)):
        return None
    words = regex(r"[A-Za-z][\w-]*").findall(preceding)
    is_next_item = follows_closely and (not words or len(value) == previous_end - previous_start)
    kind = _kind_named_in(words, value) or (previous_kind if is_next_item else None)
    if not kind or _is_labelled_as_id(words, preceding):
        return None
    is_quoted = preceding.endswith(("'", '"'))
    return kind if is_generated(value) or (kind == "password" and is_chosen_password(value, is_quoted)) else None


def _kind_named_in(words: list[str], value: str) -> str | None:
    if words and _label(words) in _GENERIC_LABELS:
        reach = _MOST_WORDS_BACK_FROM_GENERIC_LABEL
    else:
        reach = _MOST_WORDS_BACK_FOR_UUID if is_uuid(value) else _MOST_WORDS_BACK
    for index in reversed(range(max(0, len(words) - reach), len(words))):
        # Prose writes "API key" as two words.
        name = "_".join(words[max(0, index - 1) : index + 1]) if words[index][:3].lower() == "key" else words[index]
        if kind := kind_told_by(name):
            return kind
    return None


def _label(words: list[str]) -> str:
    """The end of the last word, such as `id` for `requestId`."""
    return pieces(words[-1].rstrip("0123456789_-"))[-1].lower()


def _is_labelled_as_id(words: list[str], preceding: str) -> bool:
    if not words or not regex(_ID_LABEL).fullmatch(_label(words)):
        return False
    is_next_column = preceding.rstrip(" `\"'").endswith(("|", ","))
    is_owner = regex(r"(?i)password (?:for|of)\b[^\n]*\Z").search(preceding)  # "the password for the app: ..."
    return not (is_next_column or is_owner)
