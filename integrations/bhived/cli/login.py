"""`bhived login`: gets a person a key of their own for a team's hive, and sets their coding agents up with it."""

from __future__ import annotations

import hashlib
import os
import re
import sys
from argparse import Namespace, _SubParsersAction
from contextlib import suppress
from time import monotonic, sleep
from typing import Any

import bhived
from bhived_spec import TEAM_KEY_PREFIX

from .output import print_text, say
from .setup import join_hive

_PATIENCE_SECONDS = 600
_PAUSE_SECONDS = 1


def register(commands: _SubParsersAction[Any]) -> None:
    about = "Sign in to your team's hive, and connect your coding agents to it."
    login = commands.add_parser("login", help=about, description=about)
    login.set_defaults(run=_login)
    login.add_argument("url", metavar="URL", help="the hive, such as https://hive.example.com")
    login.add_argument("--no-browser", action="store_true", help="only print the link, to open on any device")
    login.add_argument("--with-key", action="store_true", help="paste a key that you were given, or pipe it in")


def _login(args: Namespace) -> None:
    url = re.sub(r"/console(/.*)?$|/+$", "", args.url.strip())
    url = url if "://" in url else f"https://{url}"
    if not url.startswith(("http://", "https://")):
        raise bhived.InvalidArgumentError("give the address of a served hive, such as https://hive.example.com")
    # The key is made up here, and the hive learns only its digest. So there is nothing to fetch, and no port to open.
    key = TEAM_KEY_PREFIX + os.urandom(24).hex()
    with bhived.BhivedClient(key, api_url=url, user_agent="cli") as client:
        client.config.key_to_send()
        if args.with_key or not client.get_health().has_sign_in:
            identity = client.with_key(key := _pasted_key()).get_identity()
        else:
            _show_link(url, hashlib.sha256(key.encode()).hexdigest(), open_it=not args.no_browser)
            identity = _once_connected(client)
    ends = f" The key expires on {identity.expires_at[:10]}." if identity.expires_at else ""
    print_text(f"You are {identity.author}, with the role {identity.role} in team {identity.team}.{ends}")
    join_hive(url, key)


def _pasted_key() -> str:
    from getpass import getpass

    with suppress(EOFError):
        if key := (getpass("Your key for this hive: ") if sys.stdin.isatty() else sys.stdin.readline()).strip():
            return key
    raise bhived.InvalidArgumentError("no key was given; your team's admin can make one for you")


def _show_link(url: str, key_digest: str, *, open_it: bool) -> None:
    import platform
    import threading
    import webbrowser
    from urllib.parse import urlencode

    link = f"{url}/console/connect?{urlencode({'machine': platform.node(), 'key': key_digest})}"
    say(f"Open this link on any device, and check that it shows the code {key_digest[:8].upper()}:\n\n  {link}\n")
    # Without a screen, Python would start a text browser in this terminal.
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if open_it and ("BROWSER" in os.environ or (has_screen and "SSH_CONNECTION" not in os.environ)):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _once_connected(client: bhived.BhivedClient) -> Any:
    give_up_at = monotonic() + _PATIENCE_SECONDS
    while monotonic() < give_up_at:
        with suppress(bhived.AuthenticationError, bhived.APIConnectionError):
            return client.get_identity()
        sleep(_PAUSE_SECONDS)
    raise bhived.AuthenticationError("nobody connected this machine within ten minutes; run the command again")
