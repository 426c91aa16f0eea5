"""Runs the credential detectors, and a user's own patterns, over a text."""

import re

from bhived.guard._arguments import find_arguments
from bhived.guard._assignments import find_assignments
from bhived.guard._contexts import find_in_contexts
from bhived.guard._formats import find_formats
from bhived.guard._nearby import find_nearby
from bhived.guard._scan import MASK, Span, merge, regex, replace_all

# Each stand-in is as long as what it replaces, so that positions hold in the original text.
# A form feed is white space that does not end a quoted value.
_ESCAPES = {r"\\n": "\f\f\f", r"\\r": "\f\f\f", r"\n": "\f\f", r"\r": "\f\f", r"\t": "\f\f"}
_TRANSLATIONS = {
    **dict(zip("：＝“”‘’", ":=\"\"''", strict=True)),
    "\xa0": " ",
    "İ": "I",  # the one letter that gets longer in lower case
    **dict.fromkeys(("密码", "密碼", "密钥", "口令"), "pw"),
    **dict.fromkeys(("пароль", "Пароль"), "passwd"),
    **dict.fromkeys(("contraseña", "Contraseña"), "  password"),
    "パスワード": "  pwd",
    "비밀번호": " pwd",
}
_COLOUR_CODE = r"(?:\x1b|\\{1,2}(?:x1[bB]|u001[bB]|033|e))\[[\d;]{0,20}[mK]|\[\d\d?(?:;\d{1,3}){0,5}m"
_PAST_CYRILLIC = "[^\0-\u052f][^\0-\u052f]*"  # faster than the same with +

_user_patterns: list[tuple[str, re.Pattern[str]]] = []


def find_credential(text: str) -> str | None:
    """The kind of the first credential in the text, such as "GitHub token". Never its value."""
    spans = _find(text)
    return spans[0][2] if spans else None


def mask_credentials(text: str) -> str:
    """The text with each credential replaced by `<redacted>`."""
    return replace_all(text, _find, lambda _: MASK)[0]


def add_pattern(kind: str, pattern: str | re.Pattern[str]) -> None:
    """Treat every match of `pattern` as a credential called `kind`, in the whole process."""
    if not isinstance(kind, str) or not kind.strip():
        raise ValueError("A credential pattern needs a kind to show in messages, such as 'Acme token'.")
    try:
        compiled = re.compile(pattern)
        matches_empty_text = compiled.search("")
    except (re.error, TypeError, OverflowError) as error:
        raise ValueError(f"The pattern for {kind!r} is not a regular expression for text: {error}") from None
    if matches_empty_text:
        raise ValueError(f"The pattern for {kind!r} matches empty text, so it would match everywhere.")
    if (kind, compiled) not in _user_patterns:
        _user_patterns.append((kind, compiled))


def _find(text: str) -> list[Span]:
    plain = _simplify(text)
    lowered = plain.lower()
    known = merge(
        _find_user_patterns(text)
        + find_formats(plain)
        + find_in_contexts(plain, lowered)
        + find_assignments(plain, lowered)
    )
    return merge(known + find_nearby(plain, lowered, known) + find_arguments(plain))


def _find_user_patterns(text: str) -> list[Span]:
    if not _user_patterns:
        return []
    # Search only between masks, or a broad pattern would find its own mask for ever.
    spans, offset = [], 0
    for piece in text.split(MASK):
        for kind, pattern in _user_patterns:
            spans += [(offset + m.start(), offset + m.end(), kind) for m in pattern.finditer(piece) if m[0]]
        offset += len(piece) + len(MASK)
    return spans


def _simplify(text: str) -> str:
    """The text with white space for colour codes, escaped line breaks, and scripts that are written without spaces."""
    if "[" in text and regex(r"\[[\d;]{0,20}[mK]").search(text):
        text = regex(_COLOUR_CODE).sub(lambda code: " " * len(code[0]), text)
    if "\\" in text:
        for escape, stand_in in _ESCAPES.items():
            text = text.replace(escape, stand_in)
    if not text.isascii():
        for original, stand_in in _TRANSLATIONS.items():
            text = text.replace(original, stand_in)
        text = regex(_PAST_CYRILLIC).sub(lambda run: "\f" * len(run[0]), text)
    return text
