"""Turns a Markdown note into lessons: one for each topic, with a telling title and its source."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from bhived_server.schemas import storable
from bhived_server.transfer.front_matter import split_front_matter
from bhived_server.transfer.outline import Topic, topics
from bhived_server.transfer.records import (
    LESSON_TYPES,
    LONGEST_TITLE,
    LeftOut,
    Record,
    in_parts,
    record,
    stored_time,
)

_DATES = {"created_at": ("date", "created"), "updated_at": ("updated", "lastmod", "last_modified_at", "modified")}
_TAGS = ("tags", "keywords", "categories")
# These steer a site generator, and say nothing. All other fields stay in the lesson, where search finds them.
_NOT_CONTENT = re.compile(
    r"title|type|layout|template|slug|permalink|url|id|uid|draft|weight|order|parent|toc|author|authors|image|icon"
    r"|lang|linktitle|menu|cssclass(?:es)?|redirect_from|(?:sidebar|nav|hide|custom|ms)[_.].*"
)
_LINK_WITHIN_THE_PAGE = re.compile(r"^[ \t\d.*+-]*+\[[^\n]{0,300}\]\(#[^\n)]*+\)", re.MULTILINE)
_IMAGE_OR_COMMENT = re.compile(r"\[?!\[[^\n\]]{0,300}\]\([^\n)]{0,500}\)(?:\]\([^\n)]{0,500}\))?|<!--[^\n]{0,500}-->")
_WORDS_OF_A_TELLING_HEADING = 4


def read_note(note: str, place: str, source: str, default_type: str | None, left_out: list[LeftOut]) -> list[Record]:
    fields, body = split_front_matter(storable(note).lstrip("\n \t"), place)
    # Other tools put their own kinds under `type`, such as "page".
    kind = fields.get("type", "").lower()
    shared = {"type": kind if kind in LESSON_TYPES else default_type or "instruction", **_take_dates(fields)}
    tags = "\n".join(f"{name}: {fields.pop(name)}" for name in _TAGS if fields.get(name))
    summary = "\n".join(
        value if name in ("description", "summary") else f"{name}: {value}"
        for name, value in fields.items()
        if value and not _NOT_CONTENT.fullmatch(name)
    )
    file_title = storable(PurePosixPath(source).stem).replace("-", " ").replace("_", " ").strip() or source

    found = list(_topics_with_text(topics(body), place, left_out))
    if summary and not found:
        found = [Topic((), "")]
    records: list[Record] = []
    for topic in found:
        title = _title(topic, fields.get("title"), file_title, is_whole_note=len(found) == 1)
        heading = topic.headings[-1] if topic.headings else title
        # What the title cannot hold opens the text, so that no word is lost.
        cut_off = heading if heading not in title or len(title) > LONGEST_TITLE else ""
        text = "\n\n".join(filter(None, (cut_off, "" if records else summary, topic.text, tags))) or title
        anchor = f"#{_anchor(heading)}" if len(found) > 1 and topic.headings else ""
        records += [record(place, shared | part | {"source": source + anchor}) for part in in_parts(title, text)]
    if not records:
        left_out.append(LeftOut(place, "it has no text"))
    return records


def _topics_with_text(found: list[Topic], place: str, left_out: list[LeftOut]) -> Iterator[Topic]:
    for topic in found:
        rest = _IMAGE_OR_COMMENT.sub("", _LINK_WITHIN_THE_PAGE.sub("", topic.text))
        is_bare_heading = topic.headings and not topic.text and not topic.has_subtopics
        if rest.strip("-*_ \n") or is_bare_heading:
            yield topic
        elif rest != topic.text:
            where = f"{place}, under {topic.headings[-1]!r}" if topic.headings else f"the top of {place}"
            left_out.append(LeftOut(where, "only images, comments or a table of contents"))


def _title(topic: Topic, given: str | None, file_title: str, *, is_whole_note: bool) -> str:
    """A heading such as "Installation" tells little, so it gets the one above it."""
    if not topic.headings or (given and is_whole_note):
        return " ".join((given or file_title).split())
    *above, own = topic.headings
    if len(own.split()) >= _WORDS_OF_A_TELLING_HEADING or not (above or given):
        return own
    context = " ".join((above[-1] if above else str(given)).split()).partition(": ")[0].rstrip(".:")
    return own if context == own or len(f"{context}: {own}") > LONGEST_TITLE else f"{context}: {own}"


def _take_dates(fields: dict[str, str]) -> dict[str, str]:
    """Removes the dates that are in ISO 8601. Others stay among the fields, as text."""
    dates = {}
    for column, names in _DATES.items():
        for name in names:
            with suppress(KeyError, ValueError):
                dates[column] = stored_time(fields[name])
                del fields[name]
    return dates


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")[:LONGEST_TITLE]
