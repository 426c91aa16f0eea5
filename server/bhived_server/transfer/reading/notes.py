"""Turns a Markdown note into lessons: one for each topic, with a title that has the headings above it."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from bhived_server.errors import HiveError
from bhived_server.schemas import storable
from bhived_server.transfer.reading import dates
from bhived_server.transfer.reading.components import without_components
from bhived_server.transfer.reading.front_matter import on_one_line, split_front_matter
from bhived_server.transfer.reading.outline import Topic, in_parts, shortened, topics
from bhived_server.transfer.reading.reader import Reader
from bhived_server.transfer.reading.tips import is_for_agents, split_tips
from bhived_server.transfer.records import LESSON_TYPES, LONGEST_TITLE, MEMORY_TYPES, TAGS, Record, letters, record

# These steer a site generator or the hive, and say nothing. All other fields stay in the text, where search finds them.
_NOT_CONTENT = re.compile(
    r"title|type|layout|template|slug|permalink|url|id|uid|draft|weight|order|parent|toc|author|authors|image|icon"
    r"|lang|linktitle|menu|cssclass(?:es)?|redirect_from|(?:sidebar|nav|hide|custom|ms)[_.].*|folder"
)
_LINK_WITHIN_THE_PAGE = re.compile(r"^[ \t\d.*+-]*+\[[^\n]{0,300}\]\(#[^\n)]*+\)", re.MULTILINE)
_IMAGE_OR_COMMENT = re.compile(r"\[?!\[[^\n\]]{0,300}\]\([^\n)]{0,500}\)(?:\]\([^\n)]{0,500}\))?|<!--[^\n]{0,500}-->")


def read_note(note: str, place: str, source: str, reader: Reader, file_text: str = "") -> list[Record]:
    """`file_text` is what the file holds, if the note was converted from that."""
    front, body = split_front_matter(note.lstrip("\n \t"), place)
    front, file, file_text = storable(front), PurePosixPath(source), file_text or note
    kind = on_one_line(front.get("type", "")).lower()  # Other tools put their own kinds there, such as "page".
    shared = {"type": kind if kind in LESSON_TYPES else reader.kind or "instruction", "source": source}
    shared |= _take_dates(front, place, reader)
    kept = {"folder": on_one_line(front.get("folder", "")) or None, "failures": front.get("failures") or None}
    name = file.stem.replace("-", " ").replace("_", " ").strip() or source

    if front.get("id") and (reader.trusts_ids or kind in MEMORY_TYPES):  # Site generators have ids too.
        lesson = reader.masked(_single_lesson(front, body, name) | kept, place, file_text)
        lesson |= {"id": on_one_line(front["id"]), "title": shortened(lesson["title"], LONGEST_TITLE)}
        return [record(place, shared | lesson | ({"type": kind} if kind in MEMORY_TYPES else {}))]

    if not (isinstance(kept["failures"], list) and isinstance(kept["failures"][0], dict)):
        kept["failures"] = None  # A post-mortem may have a field of that name, which is text like any other.
    fields = {key: text for key, value in front.items() if not kept.get(key) and (text := on_one_line(value))}
    tags = "\n".join(f"{key}: {fields.pop(key)}" for key in TAGS if key in fields)
    summary = "\n".join(
        value if key in ("description", "summary") else f"{key}: {value}"
        for key, value in fields.items()
        if not _NOT_CONTENT.fullmatch(key)
    )
    given = " ".join(fields.get("title", "").split())
    # Editors slip in no-break spaces, which neither Markdown nor a shell takes for spaces.
    body = without_components(body.replace("\xa0", " "), is_mdx=file.suffix.lower() == ".mdx")
    given, summary, tags, body, kept = reader.masked([given, summary, tags, body, kept], place, file_text)

    sections = _topics_with_text(topics(body, has_tips=is_for_agents(file)), place, reader)
    found = [tip for topic in sections for tip in split_tips(topic, file)] or ([Topic((), "")] if summary else [])
    if len(found) > reader.most_topics:
        raise HiveError(f"{place}: it has more than {reader.most_topics:,} sections and tips; split it")
    records: list[Record] = []
    for topic in found:
        title, opening = _title(topic, given, name, is_whole_note=len(found) == 1)
        own_heading = topic.tip or "".join(topic.headings[-1:])
        anchor = f"#{_anchor(own_heading)}" if len(found) > 1 and own_heading else ""
        # What the title cannot hold opens the text, so that no word is lost.
        cut_off = "" if topic.tip or own_heading in title or own_heading in opening else own_heading
        text = "\n\n".join(filter(None, (cut_off, "" if records else summary, topic.text))) or title
        lesson = shared | (kept if len(found) == 1 else {"folder": kept["folder"]}) | {"source": source + anchor}
        records += [record(place, lesson | part) for part in in_parts(title, text, opening and f"# {opening}", tags)]
    if not records:
        reader.leave_out(place, "it has no text")
    return records


def _single_lesson(front: dict[str, Any], body: str, file_name: str) -> dict[str, str]:
    """As `lesson_file` writes it. Its Markdown is not parsed, so that it comes back as it was."""
    title, body = front.get("title"), body.lstrip("\n")
    if not isinstance(title, str) and body.startswith("# "):
        heading, _, body = body.partition("\n")
        title = heading[2:].strip()
    title = title if isinstance(title, str) else file_name
    return {"title": title, "text": body.lstrip("\n").rstrip() or title}


def _topics_with_text(found: list[Topic], place: str, reader: Reader) -> Iterator[Topic]:
    for topic in found:
        rest = _IMAGE_OR_COMMENT.sub("", _LINK_WITHIN_THE_PAGE.sub("", topic.text))
        is_bare_heading = topic.headings and not topic.text and not topic.has_subtopics
        if rest.strip("-*_ \n") or is_bare_heading:
            yield topic
        elif rest != topic.text:
            where = f"{place}, under {topic.headings[-1]!r}" if topic.headings else f"the top of {place}"
            reader.leave_out(where, "only images, comments or a table of contents")


def _title(topic: Topic, given: str, file_name: str, *, is_whole_note: bool) -> tuple[str, str]:
    """The title, and a line with the headings that it has no room for.

    A heading above may turn a section round, as "Never do this" does. So the title keeps a share for each.
    """
    is_repeated = topic.headings and letters(topic.headings[0]) == letters(given)
    *above, own = list(filter(None, (given, *topic.headings[bool(given and is_repeated) :], topic.tip))) or [file_name]
    if is_whole_note and above == [given] and len(given) <= LONGEST_TITLE:
        return given, ""
    shares = ([*(shortened(each, share) for each in above), shortened(own, 2 * share)] for share in range(100, 0, -1))
    title = next(title for title in map(_joined, shares) if len(title) <= LONGEST_TITLE)
    # A tip, and a heading that is too long for any title, stand in the text itself.
    needed = _joined(above if topic.tip or len(own) > LONGEST_TITLE else [*above, own])
    return title, "" if title.startswith(needed.rstrip(".:")) else needed


def _joined(headings: list[str]) -> str:
    return ": ".join([*(each.rstrip(".:") for each in headings[:-1]), *headings[-1:]])


def _take_dates(fields: dict[str, Any], place: str, reader: Reader) -> dict[str, str]:
    """Removes the dates that can be read. Others stay among the fields, as text."""
    found = {}
    for name, value in list(fields.items()):
        if value and (column := dates.column_for(name)):
            try:
                found[column] = dates.read_date(on_one_line(value), reader.is_day_first)
                del fields[name]
            except ValueError as error:
                reader.leave_out(f"{place}: {error}", "only its date")
    return found


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")[:LONGEST_TITLE]
