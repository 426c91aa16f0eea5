import asyncio
import base64
import itertools
import threading
from dataclasses import dataclass, field
from typing import NamedTuple

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
IMAGE = "<image>"


class Call(NamedTuple):
    name: str
    arguments: dict
    id: str


@dataclass
class Seen:
    """What the model was given in one call. An image is the text IMAGE."""

    messages: list  # of (role, text), where the role is system, user, assistant or tool
    tools: dict = field(default_factory=dict)  # name: (description, schema)

    def text(self, *roles):
        return "\n".join(text for role, text in self.messages if role in roles or not roles)


class Script:
    """Plays the model: it makes the tool calls that it was told to, and then answers."""

    def __init__(self):
        self.calls = []
        self.seen = []
        self._ids = itertools.count()
        self._lock = threading.Lock()

    def plan(self, name, arguments):
        self.calls.append(Call(name, arguments, f"call_{next(self._ids)}"))

    def answer(self, seen):
        roles = [role for role, _ in seen.messages]
        assert "system" not in itertools.dropwhile(lambda role: role == "system", roles), "a system message came late"
        with self._lock:
            self.seen.append(seen)
            return self.calls.pop(0) if self.calls else None


class BaseDriver:
    """`tools` and `recall` are the options for each, or None to go without. The hive is set in the environment."""

    prefix = "bhived_"
    hidden = ()  # Arguments that the application sets, and the model cannot.
    fence = "</bhived-notes>"
    recall_mark = "## Shared lessons (from bhived)"
    recall_role = "user"

    def __init__(self, mode, tools=None, recall=None):
        self.mode = mode
        self.script = Script()
        self.loop = asyncio.Runner()
        self.build(tools, recall)

    def turn(self, text, *calls, image=False):
        """Plays one turn in which the model calls (tool, arguments) pairs. Returns what it saw in each call."""
        start = len(self.script.seen)
        for tool, arguments in calls:
            self.script.plan(self.prefix + tool, arguments)
        outcome = getattr(self, f"ask_{self.mode}")(self.message(text, image))
        if asyncio.iscoroutine(outcome):
            self.loop.run(outcome)
        assert not self.script.calls
        return self.script.seen[start:]

    def call(self, tool, /, **arguments):
        """What the model reads after it calls a tool."""
        seen = self.turn("Go on.", (tool, arguments))[-1]
        return [text for role, text in seen.messages if role == "tool"][-1]

    def message(self, text, image):
        return text

    def close(self):
        self.loop.close()


class ToolsOnlyDriver(BaseDriver):
    """For targets that have no agent loop. They define `listed` and `invoke`."""

    def turn(self, text, *calls, image=False):
        results = [("tool", self.invoke(self.prefix + tool, arguments)) for tool, arguments in calls]
        return [Seen([("user", text), *results], self.listed())]
