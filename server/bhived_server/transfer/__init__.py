"""Import and export. Both are exact: no guard, and no check for duplicates."""

from bhived_server.transfer.importing import export_lessons, import_lessons, import_records

__all__ = ["export_lessons", "import_lessons", "import_records"]
