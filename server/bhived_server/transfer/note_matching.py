"""Finds the lessons that an earlier import made of each note, and pairs them with its sections."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import PurePath

from sqlalchemy import Connection

from bhived_server.lessons.store import Lesson
from bhived_server.transfer.plan import (
    Plan,
    can_retire,
    content_of,
    is_retired,
    last_said,
    origin_of,
    stored_lessons,
    was_archived,
)
from bhived_server.transfer.records import Content, Record, letters
from bhived_server.transfer.source import Origin, Source, SourceFile, is_note

Notes = dict[Origin, list[Lesson]]

_HEADING_OR_BULLET = re.compile(r"^(?:#+ .*|.+\n(?:=+|-+)$|[ \t]*[-*+] )", re.MULTILINE)
_TELLING_LINE = 20
"""Two sections that share a line of this length do not do so by chance."""


def plan_notes(connection: Connection, team: str, source: Source) -> Plan:
    stored = connection.execute(stored_lessons(team)).all()
    notes: Notes = defaultdict(list)
    loose: dict[Hashable, Lesson] = {}  # Lessons that came from no note: an agent's, or those of an export.
    for lesson in stored:
        if is_note(lesson.path):
            notes[origin_of(lesson)].append(lesson)
        elif not is_retired(lesson):
            loose[content_of(lesson)] = loose[lesson.source, last_said(lesson).advice] = lesson

    plan, ids = Plan(source), {lesson.id for lesson in stored}
    for file, lessons in zip(source.files, _take_lessons(plan, notes), strict=True):
        for record in _match(plan, file, lessons):
            if copy := loose.pop((record.fields.get("source"), record.content.advice), None):
                plan.follow(file, record, copy, last_said(copy))
            elif twin := loose.get(record.content):
                plan.keep(SourceFile(file.name), record, twin)
            elif record.fields.get("id") in ids:
                plan.add(file, Record(record.place, {name: x for name, x in record.fields.items() if name != "id"}))
            else:
                plan.add(file, record)
                ids.add(record.fields.get("id", ""))
    for old in source.gone:
        for lesson in notes[old.origin] if old.name else ():
            plan.orphan(SourceFile(old.name), lesson)
    return plan


def _take_lessons(plan: Plan, notes: Notes) -> list[list[Lesson]]:
    """Those of each file. A note has moved only if its old file is gone, and its content is the same."""
    source, gone, old_folders = plan.source, defaultdict(list), set()
    taken = [
        [lesson for origin in filter(None, [file.origin, *file.known_as]) for lesson in notes.pop(origin, ())]
        for file in source.files
    ]
    for origin in (each.origin for each in source.gone):
        gone[_lines(last_said(lesson) for lesson in notes[origin] if not is_retired(lesson))].append(origin)
    for file, lessons in zip(source.files, taken, strict=True):
        is_new = gone and all(map(is_retired, lessons))
        lines = _lines(record.content for record in file.records if is_new)
        if lines and (old := next((each for each in gone[lines] if _has_headings_of(file, each, notes[each])), None)):
            gone[lines].remove(old)
            lessons += notes.pop(old)
            old_folders.add(old.path.removesuffix(file.name))

    for origin in (each.origin for each in source.gone if not each.name):
        if origin.path.startswith(tuple(filter(None, old_folders))) and any(map(can_retire, notes[origin])):
            advice = "to archive them, import its folder with --prune, even if that is empty"
            plan.remarks.append(f"{origin.path} is gone, and its lessons stay; {advice}")
    return taken


def _has_headings_of(file: SourceFile, old: Origin, lessons: list[Lesson]) -> bool:
    """A note without headings is titled by its file's name, which may have changed."""
    headings = {each for record in file.records for each in _headings(record.content)}
    written = " ".join(record.content.text for record in file.records)
    titles = (_headings(last_said(lesson))[-1] for lesson in lessons if not is_retired(lesson))
    name = re.sub("[-_]", " ", PurePath(old.path).stem).strip()[:_TELLING_LINE]
    return all(title in headings or title == name or title in written for title in titles)


def _match(plan: Plan, file: SourceFile, lessons: list[Lesson]) -> list[Record]:
    """Plans for a note's lessons, and returns the sections that are new."""
    records = dict(enumerate(file.records))
    free = {lesson.number: lesson for lesson in sorted(lessons, key=is_retired)}

    def pair_by(key: Callable[[Content, str], Hashable]) -> None:
        waiting = defaultdict(list)
        for lesson in reversed(free.values()):
            waiting[key(last_said(lesson), lesson.source)].append(lesson.number)
        for index, record in list(records.items()):
            if numbers := waiting[key(record.content, record.fields.get("source", ""))]:
                lesson = free.pop(numbers.pop())
                plan.follow(file, records.pop(index), lesson, last_said(lesson))

    pair_by(lambda content, _: (content.title, content.own_text))
    pair_by(lambda content, _: content.own_text)

    # If a lesson was archived or corrected, its text must not come back in pieces or under another heading.
    guarded = [] if plan.source.overwrite else [each for each in free.values() if _was_changed_in_hive(each, file)]
    lines = {index: _lines([record.content]) for index, record in records.items()} if guarded else {}
    known = {lesson.number: _lines([last_said(lesson), content_of(lesson)]) for lesson in guarded}
    for lesson in guarded:
        if len(pieces := [index for index in records if lines[index] <= known[lesson.number]]) > 1:
            del free[lesson.number]
            for index in pieces:
                plan.keep(file, records.pop(index), lesson)

    pair_by(lambda content, _: content.title)
    pair_by(lambda _, source: source.partition("#")[2])
    for lesson in guarded:
        headings = "\n".join(re.findall(r"(?m)^#+ .*", last_said(lesson).own_text))
        for index, record in list(records.items()):
            shared = lines[index] & known[lesson.number]
            if shared and shared == lines[index]:
                plan.keep(file, record, lesson)
            elif max(map(len, shared), default=0) >= _TELLING_LINE or _headings(record.content)[-1] in headings:
                plan.conflict(file, record, lesson, "the file has some of it in a new section")
            else:
                continue
            del records[index]
            free.pop(lesson.number, None)
    for lesson in free.values():
        plan.retire(file, lesson)
    return list(records.values())


def _was_changed_in_hive(lesson: Lesson, file: SourceFile) -> bool:
    """An edit that the file has taken over no longer counts."""
    if was_archived(lesson) or lesson.status == "superseded":
        return True
    stored = content_of(lesson)
    return stored != last_said(lesson) and _lines([stored]) != _lines(record.content for record in file.records)


def _headings(content: Content) -> list[str]:
    """How each begins, since a title may have only that. Its own comes last."""
    return [each[:_TELLING_LINE] for each in re.sub(r" \(\d+/\d+\)$", "", content.title).split(": ")]


def _lines(contents: Iterable[Content]) -> frozenset[str]:
    """What these lessons say, whichever way their note was cut into them."""
    found = set()
    for content in contents:
        first, *rest = _HEADING_OR_BULLET.sub("", content.own_text).split("\n")
        repeats_title = letters(first) == letters(content.title) and rest
        found |= {line.strip() for line in (rest if repeats_title else [first, *rest])}
    return frozenset(found - {""})
