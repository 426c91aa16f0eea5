"""Lessons as HTML. A reader sees every character that a model does, so Markdown's marks only style the text.

Anyone may have written a lesson, so it can load nothing and run nothing.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markupsafe import Markup

_PARSER = MarkdownIt("js-default", {"maxNesting": 20}).disable(["reference", "lheading", "inline"])
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]"
)
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`\n]+)(?P=ticks)"
    r"|(?<!\S)\*\*(?P<strong>\w[^*\n]*)\*\*(?![\w/*])"
    r"|(?P<address>https?://[^\s<>\"'`()\[\]]*[\w/])"
)
_MARK = Markup('<span class="mark">{}</span>')
_SUMMARY_CHARACTERS = 240


def render(text: str) -> Markup:
    text = re.sub(r"\r\n?", "\n", revealed(text))
    lines, done, blocks = text.split("\n"), 0, list[Markup]()
    for token in _PARSER.parse(text):
        if token.map and token.type in ("heading_open", "fence", "code_block", "table_open"):
            start, end = token.map
            blocks += [*_paragraphs(lines[done:start]), _block(token.type, lines[start:end])]
            done = end
    return Markup("\n").join([*blocks, *_paragraphs(lines[done:])])


def _block(kind: str, lines: list[str]) -> Markup:
    if kind == "heading_open":
        return Markup("<h2>{}</h2>").format(_styled(lines[0]))
    dimmed = (_MARK.format(line) if line.lstrip().startswith(("```", "~~~")) else line for line in lines)
    return Markup("<pre><code>{}</code></pre>").format(Markup("\n").join(dimmed))


def _paragraphs(lines: list[str]) -> Iterator[Markup]:
    for paragraph in re.split(r"\n\n+", "\n".join(lines).strip("\n")):
        if paragraph.strip():
            yield Markup("<p>{}</p>").format(_styled(paragraph))


def _styled(text: str) -> Markup:
    pieces, done = list[str](), 0
    for found in _INLINE.finditer(text):
        if found["address"]:
            piece = Markup('<a href="{0}" rel="noopener noreferrer nofollow">{0}</a>').format(found[0])
        else:
            tag, mark = "code" if found["code"] else "strong", _MARK.format(found["ticks"] or "**")
            piece = Markup("{0}<{1}>{2}</{1}>{0}").format(mark, tag, found[tag])
        pieces += [text[done : found.start()], piece]
        done = found.end()
    return Markup().join([*pieces, text[done:]])


def revealed(text: str) -> str:
    """With a visible mark for each character that a model reads and a person would not see."""
    return _INVISIBLE.sub(lambda match: f"⟨U+{ord(match[0]):04X}⟩", text)


def summary(text: str, title: str) -> str:
    """The start of a lesson on one line, without a repeat of its title."""
    line = " ".join(text.strip().removeprefix(f"{title}\n").split())
    return revealed(line[:_SUMMARY_CHARACTERS]) + "…" * (len(line) > _SUMMARY_CHARACTERS)


def as_code(text: str) -> str:
    """Markdown that shows the text as it is, to start a lesson with."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}\n\n"
