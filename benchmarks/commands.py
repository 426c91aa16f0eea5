"""Whole commands from process start, beside a Python that starts and does nothing."""

import argparse
import asyncio
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from .harness import QUESTION, TRACEBACK, row, side_by_side, table

BHIVED = str(Path(sys.executable).with_name("bhived"))
run = partial(subprocess.run, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--retrieval", type=Path, help="folder of lessons.jsonl (default: our own docs as lessons)")
    retrieval = parser.parse_args().retrieval
    lessons = retrieval / "lessons.jsonl" if retrieval else Path(__file__).parents[1] / "docs"
    with tempfile.TemporaryDirectory() as folder:
        database = f"--db=sqlite:///{folder}/lessons.db"
        run([BHIVED, "import", lessons, database])
        commands = {
            "`python -c pass`": [sys.executable, "-c", "pass"],
            "`bhived --help`": [BHIVED, "--help"],
            "`bhived query`, embedded, a question": [BHIVED, "query", database, QUESTION],
            "`bhived query`, embedded, a traceback": [BHIVED, "query", database, TRACEBACK],
            "`bhived import`, with nothing new": [BHIVED, "import", lessons, database],
            "`bhived backup create`": [BHIVED, "backup", "create", f"{folder}/backup.db", database, "--force"],
            "The generator, all targets": [sys.executable, "-m", "generator", "--check"],
        }
        times = asyncio.run(side_by_side([partial(run, each) for each in commands.values()], rounds=5, batch=1))
    table("Command", "Time", "Ratio to an idle Python")
    for label, milliseconds in zip(commands, times, strict=True):
        row(label, f"{milliseconds / 1000:.2f} s", f"{milliseconds / times[0]:.0f}x")


if __name__ == "__main__":
    main()
