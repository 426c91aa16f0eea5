"""Splits Markdown by its headings into topics, so that a problem stays together with its symptom and its solution."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bhived_server.transfer.records import LONGEST_TEXT, LONGEST_TITLE

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")

# Headings that name a part of a topic. Any short heading that a document repeats is one too, in whatever language.
_REMEDY = re.compile(
    r"(?:(?:possible|recommended|suggested|the|quick|temporary|permanent|immediate|steps to|how to|how we) )?"
    r"(?:solutions?|fix(?:ed)?|resolution|(?:re)?solve|remedy|remediation|workarounds?|mitigations?|answer|what to do"
    r"|lösung|solución|solução|soluzione|oplossing|решение|解决(?:方案|方法|办法)?|解決(?:策|方法)|対処(?:法|方法)?)"
    r"(?: it| this| steps| ?#?\d+)?(?:$| ?[:(-])"
)
_PART = re.compile(
    r"(?:the )?(?:problem|issue|error(?: message)?|question|description|summary|overview|context|background|meaning"
    r"|what (?:you see|happened|it means)|why(?: (?:it|this) happens)?|investigation|environment|logs|symptome|ursache"
    r"|problème|problema|síntomas?|causa|проблема|симптомы|причина|问题|問題|现象|症状|原因)$"
    r"|(?:symptoms?|(?:root |possible )?causes?|diagnosis|impact|details|explanation|verification|prevention|rollback"
    r"|escalation|steps(?: to \w+)?|(?:step|option) \w+|examples?|notes?|references|see also)(?:$| ?[:(.-])"
)
_MOST_WORDS_IN_A_PART = 4
_ROOM_FOR_HEADINGS = 1000
_NUMBERING = re.compile(r"\A\d+(?:\.\d+)*[.)]\s+")


@dataclass
class _Heading:
    level: int
    title: str
    line: int
    body_line: int
    parent: "_Heading | None" = None
    children: "list[_Heading]" = field(default_factory=list)
    is_generic: bool = False
    """It starts a topic, but with the same word as its neighbours."""

    @cached_property
    def name(self) -> str:
        """The title in small letters, without a leading symbol such as ✅."""
        return re.sub(r"^\W+", "", self.title.lower()).rstrip(":?.： ")

    @cached_property
    def has_remedy(self) -> bool:
        return any(_REMEDY.match(child.name) for child in self.children)


@dataclass(frozen=True)
class Topic:
    headings: tuple[str, ...]
    """Its own heading last, after those that it stands under. Text before the first heading has none."""
    text: str
    has_subtopics: bool = False
    tip: str = ""
    """If it is one item of a list, how that begins."""


def topics(markdown: str, *, has_tips: bool = False) -> list[Topic]:
    """In a note that `has_tips`, a heading such as "Notes" is a topic, unless it stands beside a solution."""
    lines = markdown.split("\n")
    root = _tree(_BLOCKS.parse(markdown))
    starts = [root, *_starts_of_topics(root, has_tips)]
    found = []
    for start, following in pairwise([*starts, _Heading(0, "", len(lines), len(lines))]):
        text = "\n".join(lines[start.body_line : following.line]).strip("\n").rstrip()
        if start.is_generic:  # Its first line tells it from its neighbours.
            lines_of_text = (line for line in text.split("\n") if not line.startswith(("```", "~~~", "#")))
            start.title = ": ".join([start.title.rstrip(":"), *islice(filter(None, map(plain, lines_of_text)), 1)])
        found.append(Topic(tuple(reversed(list(_titles_upwards(start)))), text, following.level > start.level))
    return found


def blocks(markdown: str) -> list[tuple[Token | None, str]]:
    """The top-level blocks, with each item of a bullet list as one. Their texts add up to the whole."""
    lines = markdown.split("\n")
    tokens = (each for each in _BLOCKS.parse(markdown) if each.level == 0 or each.markup in ("-", "*", "+"))
    starts = {token.map[0]: token for token in tokens if token.map and token.level <= 1}
    spans = pairwise(sorted({0, *starts, len(lines)}))
    return [(starts.get(start), "\n".join(lines[start:end]) + "\n") for start, end in spans]


def in_parts(title: str, text: str, opening: str = "", closing: str = "") -> list[dict[str, str]]:
    """The title and text of each lesson that is needed to hold this text. Each gets the opening and the closing."""
    if len(opening + closing) > LONGEST_TEXT // 2:
        text, opening, closing = "\n\n".join(filter(None, (opening, text, closing))), "", ""
    parts = _pieces(text, LONGEST_TEXT - sum(len(each) + 2 for each in (opening, closing) if each))
    suffixes = [f" ({number}/{len(parts)})" for number in range(1, len(parts) + 1)] if parts[1:] else [""]
    return [
        {
            "title": shortened(title, LONGEST_TITLE - len(suffix)) + suffix,
            "text": "\n\n".join(filter(None, (opening, part, closing))),
        }
        for part, suffix in zip(parts, suffixes, strict=True)
    ]


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _pieces(markdown: str, limit: int) -> list[str]:
    """The text in pieces within the limit. Only a block that is longer than the limit by itself is cut."""
    if len(markdown) <= limit:
        return [markdown]
    found, pieces, above = blocks(markdown), [""], dict[str, str]()
    room = limit - _ROOM_FOR_HEADINGS * any(token and token.type == "heading_open" for token, _ in found)
    for token, block in found:
        is_heading = token and token.type == "heading_open"
        above = {tag: line for tag, line in above.items() if not (token and is_heading and tag >= token.tag)}
        for unit in [block] if len(block) <= room else _cut(block, token, room):
            if len(pieces[-1]) + len(unit) > limit:  # The next piece starts with the headings that it stands under.
                pieces.append("".join(above.values())[:_ROOM_FOR_HEADINGS])
            pieces[-1] += unit
        above |= {token.tag: f"{shortened(block.strip(), 150)}\n"} if token and is_heading else {}
    return [piece.strip("\n") for piece in pieces if piece.strip()]


def _tree(tokens: list[Token]) -> _Heading:
    root = last = _Heading(0, "", 0, 0)
    for token, content in pairwise(tokens):
        # A heading inside a quote or a list belongs to that block.
        if token.type == "heading_open" and token.level == 0 and token.map and (title := plain(content.content)):
            level, parent = int(token.tag[1]), last
            while parent.parent and parent.level >= level:
                parent = parent.parent
            last = _Heading(level, _NUMBERING.sub("", title), token.map[0], token.map[1], parent)
            parent.children.append(last)
    return root


def plain(heading: str) -> str:
    (inline,) = _INLINE.parseInline(re.sub(r"\{#[\w-]+\}$", "", heading))
    is_tag = re.compile(r"</?(?:a|b|i|em|strong|code|span|img|br|sup|sub|small|kbd|!--)\b", re.IGNORECASE).match
    words = (
        " " if part.type.endswith("break") else part.content
        for part in inline.children or ()
        if part.type != "image" and not (part.type == "html_inline" and is_tag(part.content))
    )
    return " ".join("".join(words).split())


def _starts_of_topics(root: _Heading, has_tips: bool) -> list[_Heading]:
    counts = Counter(each.name for each in _below(root))
    repeated = {name for name, count in counts.items() if count > 1 and len(name.split()) <= _MOST_WORDS_IN_A_PART}

    def is_part(heading: _Heading) -> bool:
        return bool(_REMEDY.match(heading.name) or _PART.match(heading.name) or heading.name in repeated)

    def is_one_problem(heading: _Heading) -> bool:
        """A runbook, say, whose other headings are parts too, although we do not know them."""
        names = [child.name for child in heading.children]
        return heading.has_remedy and len(set(names)) == len(names) <= 3 * sum(map(is_part, heading.children))

    def starts_below(parent: _Heading, is_within_part: bool) -> Iterator[_Heading]:
        all_are_parts = is_within_part or is_one_problem(parent)
        names = [child.name for child in parent.children]
        # In a flat list of "Problem", "Solution", "Problem", each "Problem" starts a topic.
        opener = names[0] if names[1:] and names.count(names[0]) > 1 and not _REMEDY.match(names[0]) else None
        for heading in parent.children:
            heading.is_generic = heading.name == opener
            is_problem = heading.has_remedy and not _REMEDY.match(heading.name)
            is_title = heading.level == 1 and heading is root.children[0]
            joins = all_are_parts or (is_part(heading) and (parent.has_remedy or not has_tips))
            joins &= not (is_problem or is_title or heading.is_generic)
            if not joins:
                yield heading
            yield from starts_below(heading, joins)

    return list(starts_below(root, False))


def _below(heading: _Heading) -> Iterator[_Heading]:
    for child in heading.children:
        yield child
        yield from _below(child)


def _titles_upwards(heading: _Heading) -> Iterator[str]:
    while heading.parent:
        yield heading.title
        heading = heading.parent


def _cut(block: str, token: Token | None, limit: int) -> list[str]:
    """Cuts between lines, or else words. Each piece of a code block gets a fence of its own."""
    opening = closing = ""
    if token and token.type == "fence":
        opening, closing = f"{token.markup[:20]}{token.info[:40]}\n", f"\n{token.markup[:20]}\n"
        block = token.content
    room = limit - len(opening) - len(closing)
    units = re.findall(rf"[^\n]{{0,{room - 1}}}\n|[^\n]{{0,{room - 1}}} |[^\n]{{1,{room}}}", block)
    return [opening + (piece.removesuffix("\n") if closing else piece) + closing for piece in _packed(units, room)]


def _packed(units: list[str], limit: int) -> list[str]:
    packed = [""]
    for unit in units:
        if len(packed[-1]) + len(unit) > limit:
            packed.append("")
        packed[-1] += unit
    return packed
