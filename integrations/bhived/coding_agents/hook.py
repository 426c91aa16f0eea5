"""`bhived-hook HOST [EVENT]`: reads a host's event on standard input, and prints the helper's answer to it."""

import json
import os
import sys

from . import settings
from .choice import choice_for
from .helper_link import HelperLink, NoHelperError

# Recall's deadline, and time for a helper to start. Hosts are told to wait for ten seconds.
_PATIENCE_SECONDS = 6


def main() -> int:
    """Always 0: with most hosts another code would block the user's prompt, or show an error after each command."""
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        print(__doc__, "`bhived setup` installs it.", file=sys.stderr)
        return 0
    try:
        if reply := _reply_to(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")), *sys.argv[1:3]):
            os.write(sys.stdout.fileno(), json.dumps(reply).encode() + b"\n")
    except (Exception, KeyboardInterrupt) as error:
        if "BHIVED_DEBUG" in os.environ:
            print(f"bhived-hook: {error!r}", file=sys.stderr)
    return 0


def _reply_to(payload: dict[str, object], host: str, event_name: str | None = None) -> object:
    choice = choice_for(str(payload.get("cwd") or ""))
    if choice.is_off:
        return None
    helper = HelperLink(choice.settings)
    name = event_name or str(payload.get("hook_event_name"))
    if not helper.may_be_running:
        from .quiet_events import is_quiet

        if is_quiet(host, name, payload):
            return None
    event = {"host": host, "name": name, "payload": payload, "settings": choice.settings, "folder": choice.folder}
    try:
        try:
            return helper.ask({"event": event}, _PATIENCE_SECONDS)
        except (ConnectionResetError, BrokenPipeError):  # It was killed just now.
            return helper.ask({"event": event}, _PATIENCE_SECONDS)
    except TimeoutError:
        helper.dismiss()
        raise
    except NoHelperError:
        from .answers import Answers

        settings.apply(helper.settings)
        return Answers().to({"event": event})
