"""Works through each conversation's events in order, and holds what is to be said until a hook can take it."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bhived._core.recent import Recent
from bhived_spec.hosts import HOSTS

from . import settings
from .choice import Choice
from .events import Event, Host, needs_answer, read_event, reply
from .notices import Advice, Notice, lines_to_show

_MOST_CONVERSATIONS = 4096
_MARKS_OF_ONE_OCCURRENCE = {"tool_use_id", "prompt_id", "turn_id", "generation_id", "timestamp"}

log = logging.getLogger("bhived.helper")


@dataclass
class _Conversation:
    last_payload: int | None = None
    last_work: threading.Thread | None = None
    texts: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)


class EventQueue:
    def __init__(self, advice_for: Callable[[Event, Choice], Advice]) -> None:
        self._advice_for = advice_for
        self._conversations: Recent[str, _Conversation] = Recent(_MOST_CONVERSATIONS)
        self._jobs: dict[str, str] = {}

    def put(self, message: dict[str, Any], always_waits: bool = False) -> Callable[[], object]:
        """Takes a hook's message. Returns what gives the reply, which waits for the work only if the event needs it."""
        host, name, payload = HOSTS.get(message["host"]), message["name"], message["payload"]
        if host is None or (event := read_event(host, name, payload, self._jobs)) is None:
            return lambda: None
        event = event._replace(folder=message.get("folder", event.folder))
        choice = Choice(message.get("settings") or settings.from_environment(), event.folder)
        state = self._conversations.setdefault(event.conversation, _Conversation())
        # With hooks in both the user's and the project's files, some hosts send each event twice.
        occurrence = hash(repr([name, payload])) if payload.keys() & _MARKS_OF_ONE_OCCURRENCE else None
        if occurrence is None or occurrence != state.last_payload:
            state.last_work = threading.Thread(target=self._work, args=[state.last_work, state, event, choice])
            state.last_work.start()
        state.last_payload = occurrence
        if not message.get("waits", True):
            return lambda: None
        return partial(_reply, host, name, state, state.last_work if always_waits or needs_answer(event) else None)

    def _work(self, earlier: threading.Thread | None, state: _Conversation, event: Event, choice: Choice) -> None:
        if earlier:
            earlier.join()
        try:
            advice = self._advice_for(event, choice)
        except Exception:
            return log.exception("Could not handle an event")
        with state.lock:
            state.texts += filter(None, [advice.text])
            state.notices += advice.notices if choice.shows_notices else ()
        return None


def _reply(host: Host, name: str, state: _Conversation, work: threading.Thread | None) -> object:
    if work:
        work.join()
    with state.lock:
        text, notices, state.notices = "", state.notices if host["notice"] else [], []
        if host["events"][name]["takes_text"]:
            text, state.texts = "\n\n".join(state.texts), []
        return reply(host, name, text, lines_to_show(notices)) or None
