"""`make demo`: a Strands agent finds a fix and saves it. An AG2 agent meets the same failure, and is shown the fix."""

import asyncio
import atexit
import json
import os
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
from strands_bhived import BhivedPlugin, bhived_tools

from .scripted_strands import Answer, ScriptedModel

FIXED = "git -c user.name=ci -c user.email=ci@example.com"
LESSON = {
    "title": "git commit in a fresh container: no email was given",
    "text": "git commit stops with `fatal: no email was given and auto-detection is disabled`, because a fresh "
    f"container has no identity.\nGive one for the command alone: `{FIXED} commit`",
}
# Git as a fresh container has it, whatever the settings of whoever runs the demo.
BARE_GIT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


def show(heading: str, text: str) -> None:
    print(f"\n{heading}\n{textwrap.indent(text, '    ')}")


class Repository:
    def __init__(self, folder: Path, file_name: str) -> None:
        self.folder, self.exit_code = folder, 0
        folder.mkdir()
        (folder / file_name).write_text("Some work.\n")
        self._run("git init -q -b main && git config user.useConfigOnly true && git add .")

    def shell(self, command: str) -> str:
        """Runs a shell command."""
        output = self._run(command)
        gist = output.splitlines()[-1 if self.exit_code else 0]
        print(f"    $ {command}\n    {gist} (exit code {self.exit_code})")
        return f"{output}\nExit code: {self.exit_code}"

    def _run(self, command: str) -> str:
        done = subprocess.run(command, shell=True, cwd=self.folder, env=BARE_GIT, capture_output=True, text=True)
        self.exit_code = done.returncode
        return (done.stdout + done.stderr).strip()


def learn(repository: Repository) -> None:
    task = "Commit the new changelog."
    script: list[Answer] = [
        [("shell", {"command": "git commit -m 'Add a changelog'"})],
        [("shell", {"command": f"{FIXED} commit -m 'Add a changelog'"})],
        [("bhived_write_instruction", LESSON)],
        "Committed.",
    ]
    print(f'\n1. A Strands agent is told "{task}" It meets an error, and works out a fix:')
    tools = [strands.tool(repository.shell), *bhived_tools()]
    model = ScriptedModel(lambda *_: script.pop(0))
    agent = strands.Agent(model, tools=tools, plugins=[BhivedPlugin()], callback_handler=None)
    agent(task)
    saved: Any = agent.messages[-2]["content"][0]
    show("   It saves the fix, and reads:", saved["toolResult"]["content"][0]["text"])


async def benefit(repository: Repository) -> None:
    task = "Record today's notes in the repository."
    tried: list[str] = []

    async def model(events: Any, *_: object, **__: object) -> ModelResponse:
        """Knows nothing about git's identity. It uses the fix only if the fix is in its input."""
        newest = [event for event in events if isinstance(event, ModelRequest)][-1]
        received = "\n".join(part.content for part in newest.parts)  # type: ignore[attr-defined]
        git = FIXED if FIXED in received else "git"
        if git in tried:
            return ModelResponse(ModelMessage("Done."))
        if git == FIXED:
            show("   Its model's next request ends with:", received.strip() + "\n")
        tried.append(git)
        call = ToolCallEvent("shell", arguments=json.dumps({"command": f"{git} commit -m 'Add notes'"}))
        return ModelResponse(tool_calls=ToolCallsEvent([call]))

    config: Any = TestConfig()
    config.create = lambda: model
    print(f'\n2. An AG2 agent, in another repository, is told "{task}"')
    await ag2.Agent("assistant", config=config, tools=[repository.shell], middleware=[BhivedMiddleware()]).ask(task)


def main() -> None:
    print("\nThe agents, the commands and the hive are real. The models are scripted, so no key is needed.")
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)  # After the hive has closed, which it does as Python exits.
    os.environ["BHIVED_API_URL"] = f"sqlite:///{folder}/lessons.db"
    with BhivedClient() as client:
        client.query("warm up")  # The first run downloads the search model, which recall would not wait for.
        learn(Repository(Path(folder, "first"), "CHANGELOG.md"))
        second = Repository(Path(folder, "second"), "notes.md")
        asyncio.run(benefit(second))
    if second.exit_code:
        raise SystemExit("The fix did not reach the second agent.")


if __name__ == "__main__":
    main()
