"""What the helper process needs the client for: advice at an event, a request for its hive, and doctor's check."""

import logging
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx

from bhived import AuthenticationError, BhivedClient, BhivedConfig, BhivedError
from bhived._transport.pools import transport_for
from bhived.recall import Recall
from bhived.recall._pauses import current_pause

from . import conversations, shared_hive
from .advice import text_for
from .choice import Choice
from .destination import name_of, on_failure_setting
from .event_queue import EventQueue
from .events import Event
from .notices import Advice, Notice

_CHECK_SECONDS = 5
_WITHOUT_LAST_WORDS = "copilot/", "gemini/"  # Gemini CLI tells its hooks all that was said in the turn.

log = logging.getLogger("bhived.helper")


class Answers:
    """For the settings in this process's environment."""

    def __init__(self) -> None:
        self._events = EventQueue(self.advice_for)

    def to(self, question: dict[str, Any]) -> object:
        match question:
            case {"event": dict(event)}:
                return self._events.put(event, always_waits=True)()
            case {"request": request}:
                return shared_hive.answer(request, self._hive)
            case {"check": _}:
                return self._check()
        return None

    def advice_for(self, event: Event, choice: Choice) -> Advice:
        if event.kind == "end" and choice.learns and event.conversation.startswith(_WITHOUT_LAST_WORDS):
            from .history import last_remark  # It needs the server extra, as learning does.

            event = event._replace(words=last_remark(event, wait=0.3) or event.words)
        try:
            with conversations.remembered(event.conversation) as memory:
                advice = text_for(event, choice, self._recall, memory)
        except BhivedError as error:
            log.warning("%s", error)
            return Advice()
        pause, config = current_pause(self._client.operations), self._client.config
        if pause and isinstance(pause.cause, AuthenticationError) and pause.cause.status_code:
            text = f"{config.shown_url} no longer accepts your key, so its lessons are missing. Run `bhived doctor`."
            return advice._replace(notices=[*advice.notices, Notice(text, once=f"{config.api_key} was refused")])
        if ends_at := self._client.key_expires_at:
            text = f"your key to {config.shown_url} ends on {ends_at[:10]}. Run `bhived login`, or ask for a new one."
            return advice._replace(notices=[*advice.notices, Notice(text, once=f"{config.api_key} ends {ends_at}")])
        return advice

    def warm_up(self, private_url: str) -> None:
        """Opens the embedded hives and loads their model, while the user still types the first prompt."""
        with suppress(BhivedError):  # The first search meets it again, and logs it.
            has_private_hive = Path(private_url.removeprefix("sqlite:///")).exists()
            for client in [self._client, *[BhivedClient(config=BhivedConfig(api_url=private_url))] * has_private_hive]:
                transport = transport_for(self, client.config, client.operations.destination)
                if load := getattr(transport, "load", None):  # Only an embedded hive has it.
                    load()

    @cached_property
    def _client(self) -> BhivedClient:
        return BhivedClient(user_agent="coding-agent")

    @cached_property
    def _recall(self) -> Recall[None]:
        return Recall(client=self._client, on_failure=on_failure_setting(), show_query_id=True)

    def _hive(self, config: BhivedConfig) -> httpx.BaseTransport:
        return transport_for(self, config, BhivedClient(config=config).operations.destination)

    def _check(self) -> dict[str, str]:
        try:
            with BhivedClient(config=BhivedConfig.resolve(timeout=_CHECK_SECONDS, warmup_retries=0)) as client:
                client.get_plan()
                return {"destination": name_of(client.config)}
        except BhivedError as error:
            return {"problem": str(error)}
