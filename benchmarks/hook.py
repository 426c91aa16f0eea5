"""The coding agents' hook, from process start to exit, beside a Python that does nothing and one that imports httpx."""

import argparse
import asyncio
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

from bhived.coding_agents.history import conversations

from .harness import LESSON_TEXT, QUESTION, TRACEBACK, row, side_by_side, table

BIN = Path(sys.executable).parent
_TYPING_SECONDS = 3
_SOURCE = "    if error := check(value):\n        raise ValueError(error)\n"
_LESSON = f"{QUESTION}\n{LESSON_TEXT}"


def _ran(command: str, **result: object) -> dict[str, object]:
    name = "PostToolUseFailure" if "error" in result else "PostToolUse"
    return {"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": command}, **result}


FAILURE = _ran("python app.py", error=f"Exit code 1\n{TRACEBACK}")
WITHOUT_SEARCH = {
    "A command passes": _ran("ls", tool_response={"stdout": "app.py"}),
    "A file is edited": _ran("", tool_name="Edit", tool_input={"file_path": "a.py", "new_string": _SOURCE}),
    "A command passes, with 30 kB of output": _ran("make | tail -999", tool_response={"stdout": _SOURCE * 500}),
}
WITH_SEARCH: dict[str, dict[str, object]] = {
    "A prompt, which is searched": {"hook_event_name": "UserPromptSubmit", "prompt": QUESTION},
    "A prompt of 2,000 characters": {"hook_event_name": "UserPromptSubmit", "prompt": TRACEBACK},
    "A failure, which is searched": FAILURE,
    "A failure with 30 kB of output": _ran("make", error=f"Exit code 2\n{_SOURCE * 500}{TRACEBACK}"),
}


def _time_reading(paths: list[str]) -> None:
    table("Transcripts of", "Size", "Events", "Speed")
    for host, group in itertools.groupby(sorted(conversations(paths), key=attrgetter("host")), attrgetter("host")):
        transcripts, started = list(group), time.process_time()
        count = sum(1 for each in transcripts for _ in each.events(print))
        megabytes = sum({each.path: each.size for each in transcripts}.values()) / 1e6
        row(host, f"{megabytes:.0f} MB", str(count), f"{megabytes / (time.process_time() - started):.0f} MB/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="an embedded hive to search, which gains one lesson (default: a new one)")
    parser.add_argument("--transcripts", nargs="+", metavar="PATH", help="time the reading of these instead")
    args = parser.parse_args()
    if args.transcripts:
        _time_reading(args.transcripts)
        return
    database = args.db
    with tempfile.TemporaryDirectory() as home:  # The helper process exits when its socket goes with this folder.
        variables = {"HOME": home, "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))}
        run = partial(subprocess.run, check=True, capture_output=True, env=variables, cwd=home)
        run([BIN / "bhived", "setup", "claude", *(["--db", database] if database else [])])
        run([BIN / "bhived", "write", "--title", "Wrap raw SQL in text()", _LESSON], check=False)
        sessions = itertools.count()

        def hook(event: dict[str, object], shows_lesson: bool) -> None:
            payload = json.dumps({"session_id": str(next(sessions)), **event}).encode()
            assert bool(run([BIN / "bhived-hook", "claude"], input=payload).stdout) == shows_lesson

        def once(event: dict[str, object]) -> float:
            started = time.perf_counter()
            hook(event, event is FAILURE)
            return (time.perf_counter() - started) * 1000

        rare = {"A conversation starts, and with it the helper": once({"hook_event_name": "SessionStart"})}
        time.sleep(_TYPING_SECONDS)
        rare["Its first failure"] = once(FAILURE)
        calls: dict[str, Callable[[], object]] = {
            "`python -c pass`": partial(run, [sys.executable, "-c", "pass"]),
            "`python -c 'import httpx'`": partial(run, [sys.executable, "-c", "import httpx"]),
            **{label: partial(hook, event, False) for label, event in WITHOUT_SEARCH.items()},
            **{label: partial(hook, event, True) for label, event in WITH_SEARCH.items()},
        }
        times = asyncio.run(side_by_side(list(calls.values()), rounds=20, batch=1))
        shutil.rmtree(Path(home, ".bhived/helpers"))
        rare["A command passes after the helper has exited"] = once(WITHOUT_SEARCH["A command passes"])
    table("Hook", "Time", "Ratio to an idle Python", "Ratio to importing httpx")
    for label, milliseconds in [*zip(calls, times, strict=True), *rare.items()]:
        row(label, f"{milliseconds:.0f} ms", f"{milliseconds / times[0]:.1f}x", f"{milliseconds / times[1]:.2f}x")


if __name__ == "__main__":
    main()
