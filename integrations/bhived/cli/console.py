"""`bhived console`."""

from __future__ import annotations

import signal
from argparse import Namespace, _SubParsersAction
from contextlib import closing, suppress
from typing import Any

from .hive_options import add_command, add_team_options, chosen_team
from .output import say


def register(commands: _SubParsersAction[Any]) -> None:
    console = add_command(commands, "console", _console, "Browse and manage a hive in your browser.", loads_model=True)
    add_team_options(console, "the team to act for, as its admin (default: local)")
    console.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: a free one)")


def _console(args: Namespace) -> None:
    from bhived import BhivedConfig
    from bhived_server.console.loopback import HOST, LoopbackConsole
    from bhived_server.hive import Hive
    from bhived_server.http.serving.gate import Gate
    from bhived_server.http.serving.monitoring import Monitor
    from bhived_server.http.serving.server import Server, listen
    from bhived_server.keys import operator

    from .client_options import hint_at_other_teams
    from .console_client import ConsoleClient

    caller = operator(chosen_team(args))
    with (
        Hive(args.db, create=False, keywords_only=args.keywords_only) as hive,
        closing(Gate(hive)) as gate,
        listen(HOST, args.port) as listener,
        suppress(KeyboardInterrupt),
    ):
        console = LoopbackConsole(gate, caller, ConsoleClient(), listener.getsockname()[1])
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the hive is closed, as after Ctrl-C.
        hive.warm_up()
        hint_at_other_teams(BhivedConfig(api_url=args.db, team=caller.team))
        say(f"Open this link to see {hive.database.name}. It works once, and Ctrl-C ends the console.")
        print(console.link, flush=True)
        Server(console, Monitor(), listener).run()
