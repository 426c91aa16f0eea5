"""Knows our own text again when it comes back in a conversation."""

import re
from collections.abc import Container

from bhived_spec import texts

from ..hits import UNKNOWN_ID, Note
from .fence import TAG_START, code


def _pattern(text: str) -> str:
    """Matches one of our texts, whatever its fields hold."""
    return re.sub(r"\\\{\w+\\\}", ".{0,400}?", re.escape(text))


_OURS = re.compile(
    rf"""
    (?: (?: {_pattern(texts.BLOCK_HEADING)} | {_pattern(texts.SEARCH_HEADING)} ) \s* )?
    {_pattern(texts.NOTICE)} \s* {TAG_START} bhived-notes
    (?s:.*?) (?: {TAG_START} /bhived-notes (?:>|&gt;|\]) | \Z )
    (?: \s* {_pattern(texts.BLOCK_QUERY_ID)} | \s* query_id:[ ]`.*` \s* {_pattern(texts.SEARCH_ADVICE)} )?
    | (?: {_pattern(texts.LINE_OF_LESSON)} | {_pattern(texts.LINE_OF_MISTAKE)} ) .*
    """,
    re.VERBOSE,
)
_SHOWN_ID = re.compile(r"^  \(.*bhived_id `([^`]*)`", re.MULTILINE)


def without_blocks(text: str) -> str:
    """The text without the blocks, lines and search reports in it, which must never be searched for."""
    return _OURS.sub("", text).strip() if "bhived" in text else text


def is_block(text: str) -> bool:
    """Whether the text holds nothing but our blocks or search reports."""
    return "bhived" in text and not without_blocks(text)


def is_among(note: Note, shown_ids: Container[str]) -> bool:
    """Whether the note or one of its copies has one of the ids, as they are or as a block prints them."""
    ids = (each for each in note.ids if each != UNKNOWN_ID)
    return any(each in shown_ids or code(each)[1:-1] in shown_ids for each in ids)


def ids_in(text: str) -> set[str]:
    """The ids of the lessons that the blocks in a text show."""
    blocks = _OURS.findall(text) if "bhived" in text else ()
    return {lesson_id for block in blocks for lesson_id in _SHOWN_ID.findall(block)}
