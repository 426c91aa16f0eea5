"""Lessons as HTML. Anyone may have written one, so it can load nothing and run nothing."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

# Link definitions stay as text: rendered they would vanish, though a model still reads them.
_PARSER = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).disable("reference")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]"
)
_MARKS = re.compile(r"```\w*|`|\*\*|^#+ |^> ", re.MULTILINE)
_SUMMARY_CHARACTERS = 240


def render(text: str) -> Markup:
    tokens = _PARSER.parse(revealed(text))
    for token in tokens:
        token.attrs.pop("style", None)  # A table's alignment, which the content security policy would refuse.
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # The lesson's title is the page's h1.
        if token.children:
            token.children = list(_harmless(token.children))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def _harmless(inline: list[Token]) -> Iterator[Token]:
    """An image becomes its source. A link stays one only if it leads to another site, and not into the console."""
    leads_out = False
    for token in inline:
        if token.type == "link_open":
            leads_out = bool(re.match(r"https?://|mailto:", str(token.attrs["href"]), re.IGNORECASE))
            token.attrs["rel"] = "noopener noreferrer nofollow"
        if token.type == "image":
            yield Token("code_inline", "code", 0, content=f"![{token.content}]({token.attrs['src']})")
        elif token.markup == "__":  # In a lesson, `__init__` is far more likely a name than bold text.
            yield Token("text", "", 0, content=token.markup)
        elif leads_out or not token.type.startswith("link_"):
            yield token


def revealed(text: str) -> str:
    """With a visible mark for each character that a model reads and a person would not see."""
    return _INVISIBLE.sub(lambda match: f"⟨U+{ord(match[0]):04X}⟩", text)


def summary(text: str, title: str) -> str:
    """The start of a lesson on one line, without Markdown's marks or a repeat of its title."""
    start = text[: 4 * _SUMMARY_CHARACTERS].strip()
    line = " ".join(_MARKS.sub("", start.removeprefix(f"{title}\n")).split())
    return line[:_SUMMARY_CHARACTERS] + "…" * (len(line) > _SUMMARY_CHARACTERS)


def as_code(text: str) -> str:
    """Markdown that shows the text as it is, to start a lesson with."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}\n\n"
