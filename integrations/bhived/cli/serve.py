"""`bhived serve`."""

from __future__ import annotations

import logging
import re
import signal
from argparse import ArgumentTypeError, Namespace, _SubParsersAction
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

from .hive_options import add_command
from .output import say

if TYPE_CHECKING:
    from bhived_server.http.serving.application import ExtraRoute


def register(commands: _SubParsersAction[Any]) -> None:
    serve = add_command(commands, "serve", _serve, "Serve a hive over HTTP.", loads_model=True)
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=int, default=8710, help="0 picks a free one (default: %(default)s)")
    serve.add_argument("--tls-cert", metavar="FILE", help="serve HTTPS with this PEM certificate chain")
    serve.add_argument("--tls-key", metavar="FILE", help="its private key, unless that is in the same file")
    serve.add_argument("--path-prefix", type=_prefix, default="", metavar="PATH", help="serve under it, as in /hive")
    serve.add_argument("--rate-limit", type=_rate, metavar="CALLS", help="a second, for each key (default: 2000)")
    serve.add_argument("--no-access-log", action="store_true", help="do not log each request")


def _prefix(text: str) -> str:
    prefix = f"/{text.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/\w[\w.~-]*)*", prefix, re.ASCII):
        raise ArgumentTypeError("give a path of letters, digits, '-', '_' and '.', such as /hive or /tools/hive")
    if re.match(r"/(v\d+|health|metrics|mcp|console)(/|$)", prefix):
        raise ArgumentTypeError(f"{prefix} starts like one of the hive's own routes")
    return prefix


def _rate(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number of calls, at least 1")
    return int(text)


def _extra_routes() -> list[ExtraRoute]:
    """Those that need the client, which the hive cannot import."""
    from bhived.mcp.hive_route import hive_route
    from bhived_server.console.application import console_route
    from bhived_server.http.serving.application import keyed_route

    from .console_client import ConsoleClient

    return [keyed_route("/mcp", hive_route), keyed_route("/mcp/", hive_route), console_route(ConsoleClient())]


def _serve(args: Namespace) -> None:
    from bhived_server.errors import HiveError
    from bhived_server.hive import Hive
    from bhived_server.http.serving import change_log, logs, monitoring, rate_limit
    from bhived_server.http.serving.application import Application
    from bhived_server.http.serving.gate import Gate
    from bhived_server.http.serving.server import Server, listen

    if args.tls_key and not args.tls_cert:
        raise HiveError("--tls-key needs --tls-cert")
    change_log.log.setLevel(logging.INFO)
    monitoring.access_log.setLevel(logging.WARNING if args.no_access_log else logging.INFO)
    with Hive(args.db, keywords_only=args.keywords_only) as hive, ExitStack() as stack, suppress(KeyboardInterrupt):
        stack.enter_context(logs.written_in_background())
        stack.enter_context(change_log.logging_changes(hive.database))
        gate = stack.enter_context(closing(Gate(hive, args.rate_limit or rate_limit.CALLS_PER_SECOND)))
        listener = stack.enter_context(listen(args.host, args.port))
        application = Application(gate, _extra_routes(), args.path_prefix)
        server = Server(application, application.monitor, listener, args.tls_cert, args.tls_key)
        # uvicorn raises the signal again once it has stopped, and SIGTERM would then skip closing the hive.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        hive.warm_up()
        _announce(args, hive.database.name, listener.getsockname()[1])
        server.run()


def _announce(args: Namespace, database: str, port: int) -> None:
    scheme, host = "https" if args.tls_cert else "http", f"[{args.host}]" if ":" in args.host else args.host
    say(f"Serving {database} at {scheme}://{host}:{port}{args.path_prefix}")
    if not args.tls_cert and args.host not in ("127.0.0.1", "::1", "localhost"):
        say("Without --tls-cert, clients on other machines send their keys only with BHIVED_ALLOW_HTTP=1.")
