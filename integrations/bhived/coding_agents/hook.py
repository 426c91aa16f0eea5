"""`bhived-hook HOST [EVENT]`: reads a host's event on standard input, and prints the helper's answer to it."""

import json
import os
import sys

from . import settings
from .choice import choice_for
from .helper_link import HelperLink, NoHelperError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Recall's deadline, and time for a helper to start. Hosts are told to wait for ten seconds.
_PATIENCE_SECONDS = 6


def main() -> int:
    """Always 0: with most hosts another code would block the user's prompt, or show an error after each command."""
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        print(__doc__, "`bhived setup` installs it.", file=sys.stderr)
        return 0
    try:
        if reply := _reply_to(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")), *sys.argv[1:3]):
            lines = [{"type": "progress", "message": notice} for notice in reply.pop("progress", ())]
            os.write(sys.stdout.fileno(), "".join(f"{json.dumps(line)}\n" for line in [*lines, reply]).encode())
    except (Exception, KeyboardInterrupt) as error:
        if "BHIVED_DEBUG" in os.environ:
            print(f"bhived-hook: {error!r}", file=sys.stderr)
    return 0


def _reply_to(payload: "dict[str, Any]", host: str, event_name: str | None = None) -> "Any":
    choice = choice_for(str(payload.get("cwd") or next(iter(payload.get("workspace_roots") or ()), "")))
    if choice.is_off:
        return None
    helper = HelperLink(choice.settings)
    name = event_name or str(payload.get("hook_event_name"))
    event = {"host": host, "name": name, "payload": payload, "settings": choice.settings, "folder": choice.folder}
    waits = True  # A helper that runs replies at once, unless the event needs a search.
    if not helper.may_be_running:
        from bhived_spec.hosts import HOSTS

        from .events import is_foreign, needs_answer, read_event

        if host not in HOSTS or is_foreign(HOSTS[host], payload):
            return None
        waits = needs_answer(read_event(HOSTS[host], name, payload))
    question: dict[str, object] = {"event": event | {"waits": waits}}
    try:
        try:
            return helper.ask(question, _PATIENCE_SECONDS, waits)
        except (ConnectionResetError, BrokenPipeError):  # It was killed just now.
            return helper.ask(question, _PATIENCE_SECONDS, waits)
    except TimeoutError:
        helper.dismiss()
        raise
    except NoHelperError:
        if not (waits or choice.learns):
            return None
        import logging

        from .answers import Answers

        logging.basicConfig(level=logging.WARNING if "BHIVED_DEBUG" in os.environ else logging.CRITICAL)
        settings.apply(helper.settings)
        return Answers().to({"event": event})
