"""Import and export, and a repository's own lessons.

An import has two halves. `reading` turns the files on the user's machine into a `Source` of plain records. The hive
then works out what those change (`plan`) and carries that out (`storing`), the same way whether or not it is `served`.
"""

from bhived_server.transfer.exporting import export_lessons
from bhived_server.transfer.importing import import_lessons, import_source, known_files, preview

__all__ = ["export_lessons", "import_lessons", "import_source", "known_files", "preview"]
