"""Splits a long lesson into passages that are searched one by one, and says what to show when one matches."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# In characters. Only a code block, which stays whole, can make a passage or an excerpt longer.
SHORT_LESSON = 1200
"""Up to this length a lesson is one passage."""
_PASSAGE = 600
"""About as much as the model reads."""
_EXCERPT = 1800
_LEAD_IN = 400
"""Of a section that does not fit, so much is shown before the passage."""
_SHORTEST_SECTION = 60

_FIX = (
    r"(?:the |possible |suggested )?(?:solutions?|fix(?:es)?|resolution|remedy|workarounds?|answer|how to fix|to fix)"
)
_STARTS_THE_FIX = re.compile(rf"[\W\d]{{0,12}}{_FIX}\b", re.IGNORECASE)
_PART_OF_A_PROBLEM = re.compile(
    rf"(?:{_FIX}|symptoms?|(?:root )?causes?|diagnosis|why|examples?)[\W\d]*", re.IGNORECASE
)
_PIECE = re.compile(rf"(?s).{{1,{_PASSAGE // 2}}}(?:\n|[.!?] |。|\Z)|.{{1,{_PASSAGE // 2}}}\s|.{{1,{_PASSAGE // 2}}}")


class Passage(NamedTuple):
    title: str
    """The lesson's, and the heading of the section."""
    text: str
    excerpt: str
    """The passage with its heading, its fix and as much of its section as fits."""


class _Block(NamedTuple):
    text: str
    """With the blank lines after it, so that the blocks add up to the lesson."""
    heading: str = ""


def passages(title: str, text: str) -> Sequence[Passage]:
    """At least one."""
    return _split(title, text) if len(text.strip()) > SHORT_LESSON else [Passage(title, text, text)]


@lru_cache(128)
def _split(title: str, text: str) -> Sequence[Passage]:
    found = []
    for section in _sections(list(_blocks(text))):
        heading = _heading(section)
        full_title = f"{title}\n{heading}" if heading and heading not in title else title
        for span in _spans(section):
            own = "".join(section[index].text for index in span)
            found.append(Passage(full_title, own, _excerpt(section, span)))
    return found


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Many hives hold no long lesson.

    return MarkdownIt("commonmark", {"html": False}).disable("inline")


def _blocks(text: str) -> Iterator[_Block]:
    """Headings, code blocks, and paragraphs at any depth. A long paragraph comes in pieces."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)  # Lines as Markdown counts them.
    tokens = _parser().parse(text)
    starts = {
        token.map[0]: index
        for index, token in enumerate(tokens)
        if token.map and token.type in ("heading_open", "paragraph_open", "fence", "code_block")
    }
    for first, end in pairwise(sorted({0, *starts, len(lines)})):
        source = "".join(lines[first:end])
        kind = tokens[starts[first]].type if first in starts else ""
        if kind in ("fence", "code_block"):
            yield _Block(source)
        elif len(source) > _PASSAGE:
            yield from map(_Block, _PIECE.findall(source))
        else:
            yield _Block(source, tokens[starts[first] + 1].content if kind == "heading_open" else "")


def _sections(blocks: list[_Block]) -> Iterator[list[_Block]]:
    """A heading starts a section, unless it is one like "Solution", which names a part of each problem."""
    uses = Counter(block.heading for block in blocks)
    section: list[_Block] = []
    length = 0
    for block in blocks:
        is_new_subject = block.heading and uses[block.heading] == 1 and not _PART_OF_A_PROBLEM.fullmatch(block.heading)
        if is_new_subject and length >= _SHORTEST_SECTION:
            yield section
            section, length = [], 0
        section.append(block if is_new_subject else block._replace(heading=""))
        length += len(block.text)
    yield section


def _heading(section: list[_Block]) -> str:
    return next((block.heading for block in reversed(section) if block.heading), "")


def _spans(section: list[_Block]) -> Iterator[range]:
    start = length = 0
    for index, block in enumerate(section):
        if length > _PASSAGE // 3 and length + len(block.text) > _PASSAGE:
            yield range(start, index)
            start, length = index, 0
        length += len(block.text)
    yield range(start, len(section))


def _excerpt(section: list[_Block], matched: range) -> str:
    """Around the matched blocks goes the fix first, then what follows them, then what comes before."""
    later, earlier = range(matched.stop, len(section)), range(matched.start - 1, -1, -1)
    fix = next((index for index in later if _STARTS_THE_FIX.match(section[index].text)), matched.stop)
    # The first two blocks from there are often a sentence and its command, so they come whatever their size.
    shown = {*matched, *range(fix, len(section))[:2], *[index for index in earlier if section[index].heading][:1]}
    room = _EXCERPT - sum(len(section[index].text) for index in shown)
    for stretch in range(fix, len(section)), later, earlier:
        if stretch is earlier and sum(len(block.text) for block in section) > _EXCERPT:
            room = min(room, _LEAD_IN)
        for index in stretch:
            if index not in shown:
                if len(section[index].text) > room:
                    break
                shown.add(index)
                room -= len(section[index].text)
    order = sorted(shown)
    gaps = {index for previous, index in pairwise(order) if index > previous + 1}
    return "".join("…\n\n" * (index in gaps) + section[index].text for index in order).strip("\r\n").rstrip()
