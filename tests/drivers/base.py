import asyncio
import base64
import copy
import itertools
import threading
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from bhived.recall import _memory

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
IMAGE = "<image>"
YAML_FIX = "ModuleNotFoundError: No module named 'yaml' means that PyYAML is missing. Install PyYAML."
OUTPUTS = {
    "ls": "app.py\nREADME.md",
    "cat app.py": 'try:\n    import yaml\nexcept ModuleNotFoundError:\n    raise SystemExit("Error: no yaml")\n',
    "python app.py": (
        "Loading the customers of Acme\nTraceback (most recent call last):\n"
        "  File \"/srv/shop/app.py\", line 2, in <module>\n    import yaml\nModuleNotFoundError: No module named 'yaml'"
    ),
    "psql shop": ConnectionRefusedError("pgbouncer refused the connection on port 6432"),
}


class Call(NamedTuple):
    name: str
    arguments: dict
    id: str


@dataclass
class Seen:
    """What the model was given in one call. An image is the text IMAGE."""

    messages: list  # of (role, text), in order, where the role is system, user, assistant or tool
    tools: dict = field(default_factory=dict)  # name: (description, schema)

    def text(self, *roles):
        return "\n".join(text for role, text in self.messages if role in roles or not roles)


class Script:
    """Plays the model: it makes the tool calls that it was told to, and then answers."""

    def __init__(self):
        self.steps = []
        self.seen = []
        self.signs_thinking = False  # Only for frameworks that then behave differently.
        self._lock = threading.Lock()

    def plan(self, name, *arguments):
        """Adds one step, which calls a tool with each of `arguments`, side by side."""
        self.steps.append([Call(name, each, f"call_{uuid4().hex}") for each in arguments])

    def answer(self, seen):
        """The calls to make now. With none, the model says "done"."""
        roles = [role for role, _ in seen.messages]
        assert "system" not in itertools.dropwhile(lambda role: role == "system", roles), "a system message came late"
        with self._lock:
            self.seen.append(seen)
            return self.steps.pop(0) if self.steps else []


def shell(command: str) -> str:
    """Runs a command."""
    if isinstance(output := OUTPUTS[command], Exception):
        raise copy.copy(output)
    return output


class BaseDriver:
    """`tools` and `recall` are the options for each, or None to go without. The hive is set in the environment.

    A driver defines `build`, `ask_MODE` for each of its modes, and `history`. With recall, its agent also has
    `shell` as a tool, whose exceptions must reach the model in the framework's usual way. To resume, `save` gives the
    conversation as text, through the framework's own store, and `restore` gives it to a new agent.
    """

    shell = staticmethod(shell)
    prefix = "bhived_"
    hidden = ()  # Arguments that the application sets, and the model cannot.
    fence = "</bhived-notes>"
    recall_mark = "## Shared lessons (from bhived)"
    recall_role = "user"

    def __init__(self, mode, tools=None, recall=None):
        self.mode = mode
        self.script = Script()
        self.loop = asyncio.Runner()
        self._parts = tools, recall
        self.build(tools, recall)

    def turn(self, text, *calls, image=False):
        """Plays one turn, and returns what the model saw in each of its calls.

        Each of `calls` is a (tool, arguments) pair, or a list of commands to run side by side in `shell`.
        """
        start = len(self.script.seen)
        for call in calls:
            if isinstance(call, list):
                self.script.plan("shell", *[{"command": command} for command in call])
            else:
                self.script.plan(self.prefix + call[0], call[1])
        outcome = getattr(self, f"ask_{self.mode}")(self.message(text, image))
        if asyncio.iscoroutine(outcome):
            self.loop.run(outcome)
        assert not self.script.steps
        return self.script.seen[start:]

    def call(self, tool, /, **arguments):
        """What the model reads after it calls a tool."""
        seen = self.turn("Go on.", (tool, arguments))[-1]
        return [text for role, text in seen.messages if role == "tool"][-1]

    def resume(self):
        """Goes on as a new process would: with a new agent, and nothing but what the framework saved."""
        saved = self.save()
        _memory._ledgers._entries.clear()
        self.build(*self._parts)
        self.restore(saved)

    def message(self, text, image):
        return text

    def close(self):
        self.loop.close()


class ToolsOnlyDriver(BaseDriver):
    """For targets that have no agent loop. They define `listed` and `invoke`."""

    def turn(self, text, *calls, image=False):
        results = [("tool", self.invoke(self.prefix + tool, arguments)) for tool, arguments in calls]
        return [Seen([("user", text), *results], self.listed())]
