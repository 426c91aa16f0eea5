"""HTML and reStructuredText as Markdown. Their libraries are slow to load, so this is imported only when needed."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from bhived_server.errors import HiveError
from bhived_server.transfer.reading.components import labelled
from bhived_server.transfer.reading.reader import Reader
from bhived_server.transfer.reading.rich_text import fenced

_AROUND_THE_TEXT = (
    "head, script, style, template, svg, nav, body > footer, [role=navigation], [role=contentinfo], "
    ".headerlink, .linenos, ac\\:parameter:not([ac\\:name=title])"
)
_BRINGS_IN_OTHER_TEXT = re.compile(r"\.\. +(raw|(?:literal)?include|auto\w+|csv-table)::")
_STEERS_SPHINX = re.compile(r"\.\. +(?:toctree|index|highlight|(?:current)?module|\w+author|tabularcolumns)::")
_DOCUTILS = {
    **dict.fromkeys(("file_insertion_enabled", "raw_enabled", "doctitle_xform", "docinfo_xform"), False),
    **dict.fromkeys(("embed_stylesheet", "toc_backlinks"), False),
    **dict.fromkeys(("report_level", "halt_level"), 5),
    "syntax_highlight": "none",
    "math_output": "LaTeX",
    "_disable_config": True,  # A docutils.conf could switch including on again.
}


class _Converter(MarkdownConverter):
    """Commands must stay as they were typed, so nothing is escaped but what would start a heading."""

    def escape(self, text: str, parent_tags: Any) -> str:
        return re.sub(r"(?m)^(?=#+ )", r"\\", text)

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"\n\n{fenced(text)}\n\n" if text.strip() else ""

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        return ""

    def convert_summary(self, el: Tag, text: str, parent_tags: Any) -> str:
        above = el.find_previous(re.compile(r"^h[1-5]$"))
        return f"\n\n{labelled(text, int(above.name[1]) + 1 if above else 1)}\n\n"


def from_html(html: str, place: str) -> str:
    page = BeautifulSoup(html.replace("\xa0", " ").replace("&nbsp;", " "), "html.parser")
    title = page.title.get_text() if page.title and not page.h1 else ""
    for each in page.select(_AROUND_THE_TEXT):
        each.decompose()
    for link in page.select(":is(h1, h2, h3, h4, h5, h6) a"):  # The sign that links a heading to itself.
        link.string = link.get_text() if re.search(r"\w", link.get_text()) else ""
    for each in page.select("span.literal, span.docutils"):
        each.name = "code"  # As docutils and Sphinx mark it.
    for each in page.select("ac\\:plain-text-body"):  # Confluence's code blocks.
        each.name, each.string = "pre", each.get_text()
    try:
        text = _Converter(heading_style="atx", bullets="-").convert_soup(page.select_one("main, [role=main]") or page)
    except RecursionError:
        raise HiveError(f"{place}: this HTML nests too deeply to be read") from None
    return (f"# {' '.join(title.split())}\n\n" if title.strip() else "") + str(text).strip()


def from_restructured_text(text: str, place: str, reader: Reader) -> str:
    """What docutils does not know, such as Sphinx's own directives and roles, stays as it was typed."""
    from docutils import core, nodes

    document = core.publish_doctree(text, settings_overrides=_DOCUTILS)
    for message in list(document.findall(nodes.system_message)):
        source = "".join(each.astext() for each in message.findall(nodes.literal_block))
        if "line-length-limit" in message.astext():
            raise HiveError(f"{place}: this reStructuredText has a line that is too long to be read")
        if other := _BRINGS_IN_OTHER_TEXT.match(source):
            reader.leave_out(f"{place}, line {message.get('line')}", f"the directive {other[1]} is not followed")
        was_dropped = source.startswith("..") or (source and message["level"] >= document.reporter.ERROR_LEVEL)
        is_text = was_dropped and not (other or _STEERS_SPHINX.match(source))
        message.parent.replace(message, [nodes.literal_block(source, source)] if is_text else [])
    for each in list(document.findall(nodes.problematic)):
        words = re.sub(r"(?s)^:[\w:-]+:`(.*)`$", r"\1", each.astext())
        each.parent.replace(each, nodes.literal(words, words))
    for image in list(document.findall(nodes.image)):  # The writer would open their files.
        image.parent.remove(image)
    html = core.publish_from_doctree(document, writer="html5", settings_overrides=_DOCUTILS)
    return from_html(re.sub(r"(?s)<head>.*?</head>", "", html.decode()), place)
