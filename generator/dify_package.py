"""`python -m generator.dify_package FILE` packs the Dify plugin, with the bhived client inside it."""

import sys
import zipfile
from pathlib import Path

from .files import files_under

_ROOT = Path(__file__).parent.parent
_CONTENTS = {
    "generated/dify-plugin-bhived": "",
    "generated/bhived_api": "bhived_api",
    "generated/bhived_methods": "bhived_methods",
    "generated/bhived_spec": "bhived_spec",
    "integrations/bhived": "bhived",
    "integrations/bhived_frameworks": "bhived_frameworks",
    "integrations/bhived_project": "bhived_project",
    "integrations/bhived_results": "bhived_results",
}


def pack(destination: Path) -> None:
    """A plain zip of files only: Dify would read a folder's entry as a file."""
    with zipfile.ZipFile(destination, "w") as package:
        for source, folder in _CONTENTS.items():
            for name, content in sorted(files_under(_ROOT / source).items()):
                entry = zipfile.ZipInfo((folder / name).as_posix())
                entry.external_attr = 0o100644 << 16
                package.writestr(entry, content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    pack(Path(sys.argv[1]))
