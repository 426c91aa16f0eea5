"""`make demo`: an agent fixes a failure, and nobody asks it to save that. The next agents are shown the fix."""

import asyncio
import atexit
import json
import logging
import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path
from typing import Any

import ag2
import strands
from ag2.events import ModelMessage, ModelRequest, ModelResponse, ToolCallEvent, ToolCallsEvent
from ag2.testing import TestConfig

from ag2_bhived import BhivedMiddleware
from bhived import BhivedClient
from strands_bhived import BhivedPlugin

from .scripted_strands import Answer, ScriptedModel

MAKEFILE = """\
test:
\t@test -e shop.db || { echo 'sqlite3.OperationalError: no such table: orders' >&2; exit 1; }
\t@echo '12 passed'
migrate:
\t@touch shop.db && echo 'Created 3 tables'
"""
TASK = "Run the tests."


class Checkout:
    """A fresh copy of one project, whose tests need a step that its README forgot."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.failures, self.has_passed = folder, 0, False
        folder.mkdir()
        (folder / "Makefile").write_text(MAKEFILE)

    def shell(self, command: str) -> str:
        """Runs a shell command."""
        options: dict[str, Any] = {"cwd": self.folder, "env": {"PATH": os.environ["PATH"]}, "text": True}
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
        self.failures += done.returncode != 0
        self.has_passed = command == "make test" and not done.returncode
        print(f"    $ {command}\n    {done.stdout.splitlines()[0]}")
        return f"{done.stdout}Exit code: {done.returncode}"


def work_it_out(checkout: Checkout) -> None:
    print(f'\n1. A Strands agent is told "{TASK}" It has no tool to save a lesson with.')
    script: list[Answer] = [[("shell", {"command": each})] for each in ("make test", "make migrate", "make test")]
    model = ScriptedModel(lambda *_: script.pop(0) if script else "They pass.")
    plugin = BhivedPlugin(learn=True, project="shop")
    strands.Agent(model, tools=[strands.tool(checkout.shell)], plugins=[plugin], callback_handler=None)(TASK)


async def follow_advice(checkout: Checkout) -> None:
    followed: list[str] = []

    async def model(events: Any, *_: object, **__: object) -> ModelResponse:
        """Knows only `make test`. It runs another command only if that is in its input."""
        requests = [event for event in events if isinstance(event, ModelRequest)]
        received = "\n".join(part.content for each in requests for part in each.parts)  # type: ignore[attr-defined]
        if advised := [each for each in re.findall(r"\| \$ (.+)", received) if each not in followed]:
            notes = received.partition("<bhived-notes>\n")[2].partition("\n</bhived-notes>")[0]
            print(f"   Its model is shown:\n{textwrap.indent(notes, '    ')}")
            followed.extend(advised)
        elif checkout.has_passed or checkout.failures > len(followed):
            return ModelResponse(ModelMessage("Done."))
        call = ToolCallEvent("shell", arguments=json.dumps({"command": advised[0] if advised else "make test"}))
        return ModelResponse(tool_calls=ToolCallsEvent([call]))

    config: Any = TestConfig()
    config.create = lambda: model
    middleware = BhivedMiddleware(learn=True, project="shop")
    await ag2.Agent("assistant", config=config, tools=[checkout.shell], middleware=[middleware]).ask(TASK)


def main() -> None:
    print("\nThe agents, the commands and the hive are real. The models are scripted, so no key is needed.")
    logging.getLogger("bhived_server.storage").setLevel(logging.ERROR)
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)  # After the hive has closed, which it does as Python exits.
    os.environ["BHIVED_API_URL"] = f"sqlite:///{folder}/lessons.db"
    first, second, third = (Checkout(Path(folder, name)) for name in ("first", "second", "third"))
    with BhivedClient() as client:
        client.query("warm up")  # The first run downloads the search model, which recall would not wait for.
        work_it_out(first)
        print("\n2. An AG2 agent meets the same failure in a fresh checkout.")
        asyncio.run(follow_advice(second))
        print("\n3. From now on, every agent in this project is warned before it stumbles.")
        asyncio.run(follow_advice(third))
    if not (second.has_passed and third.has_passed and not third.failures):
        raise SystemExit("The fix did not reach the later agents.")


if __name__ == "__main__":
    main()
