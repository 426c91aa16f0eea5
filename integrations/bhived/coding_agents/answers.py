"""What the helper process needs the client for: advice at an event, a request for its hive, and doctor's check."""

import logging
from collections.abc import Iterator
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

log = logging.getLogger("bhived.helper")


class Answers:
    """Answers the hook's questions with the hives that this process's environment names."""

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
        try:
            with conversations.remembered(event.conversation) as entries:
                advice = text_for(event, choice, self._recall, entries)
        except BhivedError as error:
            log.warning("%s", error)
            return Advice()
        return advice._replace(notices=[*advice.notices, *self._notices_about_the_key()])

    def _notices_about_the_key(self) -> Iterator[Notice]:
        pause, config = current_pause(self._client.operations), self._client.config
        if pause and isinstance(pause.cause, AuthenticationError) and pause.cause.status_code:
            text = f"{config.shown_url} no longer accepts your key, so its lessons are missing. Run `bhived doctor`."
            yield Notice(text, once=f"{config.api_key} was refused")
        elif ends_at := self._client.key_expires_at:
            text = f"your key to {config.shown_url} ends on {ends_at[:10]}. Run `bhived login`, or ask for a new one."
            yield Notice(text, once=f"{config.api_key} ends {ends_at}")

    def warm_up(self, private_url: str) -> None:
        """Opens the embedded hives and loads their model, while the user still types the first prompt."""
        with suppress(BhivedError):  # The first search meets the same error, and logs it.
            configs = [self._client.config]
            if Path(private_url.removeprefix("sqlite:///")).exists():
                configs.append(BhivedConfig(api_url=private_url))
            for config in configs:
                if load := getattr(self._hive(config), "load", None):  # Only an embedded hive has it.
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
