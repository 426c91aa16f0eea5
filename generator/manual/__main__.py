"""`python -m generator.manual` rewrites the references of the commands and of the Python API."""

from pathlib import Path

from . import commands, python_api

if __name__ == "__main__":
    docs = Path(__file__).parents[2] / "docs"
    (docs / "reference-commands.md").write_bytes(commands.page().encode())
    (docs / "reference-python.md").write_bytes(python_api.page().encode())
