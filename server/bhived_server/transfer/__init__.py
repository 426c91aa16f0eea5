"""Import and export. Both are exact: no guard, and no check for duplicates.

An import reads its files (`sources`), works out what they change (`plan`), and carries that out (`storing`).
"""

from bhived_server.transfer.exporting import export_lessons
from bhived_server.transfer.importing import import_lessons, import_source, preview
from bhived_server.transfer.plan import Plan
from bhived_server.transfer.rows import FieldNames
from bhived_server.transfer.sources import Source, read_source

__all__ = [
    "FieldNames",
    "Plan",
    "Source",
    "export_lessons",
    "import_lessons",
    "import_source",
    "preview",
    "read_source",
]
