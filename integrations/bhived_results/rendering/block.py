"""What automatic recall adds to a model call."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from bhived_spec import texts

from ..hits import Lesson, Note, is_mistake
from ..text import fair_limit, shorten
from .entry import Body, facts, id_fact, source
from .excerpt import Excerpter
from .fence import GUTTER, fenced, guttered, inline

CHARS_PER_TOKEN = 4
_SECTIONS = (texts.BLOCK_WORKED, texts.BLOCK_DISPUTED, texts.BLOCK_MISTAKES)
_SHORTEST_USEFUL_TEXT = 100
_BRIEFING_TOKENS, _LONGEST_IN_A_BRIEFING = 400, 650
_MARKER_ROOM = len("\n100. ")
_EXCERPT = f"; {texts.EXCERPT_LABEL}"


class Block(NamedTuple):
    text: str
    notes: list[Note]
    """Those that fitted."""


class Line(NamedTuple):
    text: str
    note: Note
    query_id: str


NO_BLOCK = Block("", [])


def briefing_of(notes: Sequence[Note]) -> Block:
    """As many whole fixes as fit. An agent's reason for its fix is shown only if there is room left after that."""
    reason = "\n" + texts.FIX_REASON.partition("{")[0]
    brief = [replace(note, text=note.text.partition(reason)[0]) for note in notes]
    room = _BRIEFING_TOKENS * CHARS_PER_TOKEN - len("\n".join([texts.BLOCK_HEADING, fenced(texts.BRIEFING_WORKED)]))
    kept: list[tuple[_Entry, _Entry]] = []
    for whole, short in ((_Entry(note, True), _Entry(each, True)) for note, each in zip(notes, brief, strict=True)):
        if (needed := min(short.longest, _LONGEST_IN_A_BRIEFING) + _MARKER_ROOM) <= room:
            kept.append((whole, short))
            room -= needed
    lines: list[str] = []
    for whole, short in kept:
        has_room = whole.longest - short.longest <= room and whole.longest <= _LONGEST_IN_A_BRIEFING
        if has_room:
            room -= whole.longest - short.longest
        text = (whole if has_room else short).within(_LONGEST_IN_A_BRIEFING, Excerpter(whole.note.title))
        lines.append(f"{len(lines) + 1}. {text}")
    text = "\n".join([texts.BLOCK_HEADING, fenced(texts.BRIEFING_WORKED, *lines)])
    return Block(text, [whole.note for whole, _ in kept]) if kept else NO_BLOCK


def block_of(notes: Sequence[Note], query: str, max_tokens: int, query_id: str | None = None) -> Block:
    """As many of the notes as fit. With a `query_id`, the last line gives it."""
    foot = [texts.BLOCK_QUERY_ID.format(query_id=inline(query_id))] if query_id else []
    room = max_tokens * CHARS_PER_TOKEN - len("\n".join([texts.BLOCK_HEADING, fenced(), *foot]))
    labelled = any(note.tier == "team" or note.origin != "own" for note in notes)
    entries, room = _that_fit([_Entry(note, labelled) for note in _in_turn(notes)], room)
    if not entries:
        return NO_BLOCK

    excerpter = Excerpter(query)
    sections: dict[str, list[str]] = {heading: [] for heading in _SECTIONS}
    for done, entry in enumerate(entries):
        text = entry.within(_share(entry, entries[done + 1 :], room), excerpter)
        room -= len(text)
        section = sections[entry.section]
        section.append(f"{len(section) + 1}. {text}" if entry.section == texts.BLOCK_WORKED else f"- {text}")
    lines = [line for heading, section in sections.items() if section for line in (heading, *section)]
    return Block("\n".join([texts.BLOCK_HEADING, fenced(*lines), *foot]), [entry.note for entry in entries])


def lines_of(notes: Sequence[Note], query: str, max_tokens: int, query_id: str) -> list[Line]:
    """For frameworks that take a list of memories: one line each, which says who wrote it."""
    budget, excerpter = max_tokens * CHARS_PER_TOKEN, Excerpter(query)
    notes = sorted(_in_turn(notes)[: budget // (3 * _SHORTEST_USEFUL_TEXT)], key=is_mistake)
    parts = [(_line_start(note), Body.of(note), f" ({facts(note, source(note))})") for note in notes]
    limit = fair_limit([len(start) + body.length + len(end) for start, body, end in parts], budget)
    lines = [
        start + body.within(limit - len(start) - len(end), excerpter)[0].replace("\n", " ⏎ ") + end
        for start, body, end in parts
    ]
    return [Line(shorten(line, limit), note, query_id) for note, line in zip(notes, lines, strict=True)]


class _Entry:
    """`title: text`, and below it a line of our own with the facts, which a lesson's gutter keeps it from forging."""

    def __init__(self, note: Note, labelled: bool) -> None:
        self.note, self.body = note, Body.of(note)
        self.section = _section(note)
        title = inline(note.title)
        # Always labelled if its title starts with a bracket, or a public lesson could pose as the team's.
        label = f"[{source(note)}] " if labelled or title.startswith("[") else ""
        self.start = f"{label}{title}:"
        self.facts = facts(note)
        # The lengths of all but the text, of the whole entry, and of the least that is worth showing.
        self.frame = len(self.start) + len(GUTTER) + len(_facts_line(self.facts))
        self.longest = self.frame + self.body.length + len(_EXCERPT) * self.body.may_be_part
        self.shortest = min(self.longest, self.frame + len(_EXCERPT) + _SHORTEST_USEFUL_TEXT)

    def within(self, limit: int, excerpter: Excerpter) -> str:
        if limit < self.shortest:  # The budget is tiny, so the text goes before the facts.
            end = _facts_line(id_fact(self.note.id))
            end = end if len(end) < limit // 2 else ""
            text, _ = self.body.within(limit - len(self.start) - len(GUTTER) - len(end), excerpter)
            return shorten(self._with(text), limit - len(end)) + end
        room = limit - self.frame - (0 if self.longest <= limit else len(_EXCERPT))
        text, has_more = self.body.within(room, excerpter)
        return self._with(text) + _facts_line(self.facts + _EXCERPT * has_more)

    def _with(self, text: str) -> str:
        """A code block, a heading and the mark of a gap each need a line of their own."""
        return self.start + (GUTTER if text.startswith(("```", "~~~", "#", "…")) else " ") + guttered(text)


def _section(note: Note) -> str:
    if isinstance(note, Lesson) and not is_mistake(note):
        return texts.BLOCK_DISPUTED if note.is_contested else texts.BLOCK_WORKED
    return texts.BLOCK_MISTAKES


def _facts_line(listed: str) -> str:
    return f"\n  ({listed})"


def _that_fit(entries: Sequence[_Entry], room: int) -> tuple[list[_Entry], int]:
    """The strongest entries that can each say something, and the room for them without headings and markers."""
    kept: list[_Entry] = []
    needed = 0
    for entry in entries:
        frame = _MARKER_ROOM + (0 if any(each.section == entry.section for each in kept) else len(entry.section) + 1)
        least = entry.shortest if kept else min(entry.longest, _SHORTEST_USEFUL_TEXT)
        if needed + frame + least <= room:
            room -= frame
            # However many there are, a third of the room is kept for the strongest.
            needed += entry.shortest if kept else max(entry.shortest, min(entry.longest, room // 3))
            kept.append(entry)
    return kept, room


def _share(entry: _Entry, weaker: Sequence[_Entry], room: int) -> int:
    """The room for an entry: all that it needs if the weaker entries can spare that, and else about half."""
    spare = room - sum(each.shortest for each in weaker)
    if entry.longest <= spare:
        return entry.longest
    equal = fair_limit([each.longest for each in (entry, *weaker)], room)
    return min(max(equal, room // 2, entry.shortest), spare)


def _in_turn(notes: Sequence[Note]) -> list[Note]:
    """Lessons and mistakes in turn, so that neither kind crowds out the other."""
    lessons, mistakes = [note for note in notes if not is_mistake(note)], [note for note in notes if is_mistake(note)]
    return [note for pair in zip_longest(lessons, mistakes) for note in pair if note]


def _line_start(note: Note) -> str:
    if isinstance(note, Lesson) and not is_mistake(note):
        kind = texts.LINE_OF_LESSON.format(facts=inline(note.type, 20) + ", disputed" * note.is_contested)
    else:
        kind = texts.LINE_OF_MISTAKE.format(facts="a known mistake")
    return f"{kind} {inline(note.title)} - "
