"""What the reading of files hands to the hive. It is plain data, so that it can travel to a served one."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bhived_server.transfer.records import Record

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm")
NOTES = (*MARKDOWN, *HTML, ".rst")


class Origin(NamedTuple):
    """How a hive knows a file."""

    source: str
    """`project:` and a project's id, `name:` and what the user called it, or `file:` and a digest of its path."""
    path: str
    """Within that source."""


@dataclass(frozen=True)
class SourceFile:
    name: str
    """Its path within the imported folder, for the report."""
    records: list[Record] = field(default_factory=list)
    origin: Origin | None = None
    known_as: list[Origin] = field(default_factory=list)
    """What the hive has for this very file. That differs from `origin` if its project has since got a remote, say."""


@dataclass(frozen=True)
class GoneFile:
    origin: Origin
    name: str = ""
    """Its path within the imported folder. Empty if it lay elsewhere, and so cannot be pruned."""


@dataclass(frozen=True)
class Source:
    files: list[SourceFile]
    """Any number of notes, or one file of rows."""
    gone: list[GoneFile] = field(default_factory=list)
    prune: bool = False
    """Archive the lessons whose note or row is gone."""
    overwrite: bool = False
    """Settle conflicts in favour of the files."""


def is_note(path: str | None) -> bool:
    """Otherwise it is a file of rows, or no file."""
    return (path or "").lower().endswith(NOTES)
