"""`bhived serve`."""

from __future__ import annotations

import logging
import os
import re
import signal
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any, get_args

from bhived_spec import Role

from .hive_options import add_command
from .keys import lifetime
from .output import say

if TYPE_CHECKING:
    from bhived_server.console.provider import Provider
    from bhived_server.http.serving.application import ExtraRoute


_VARIABLES = "Each option can come from the environment, such as --tls-cert from BHIVED_SERVE_TLS_CERT."


def register(commands: _SubParsersAction[Any]) -> None:
    serve = add_command(commands, "serve", _serve, "Serve a hive over HTTP.", loads_model=True)
    serve.epilog = _VARIABLES
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, default=8710, help="0 picks a free one (default: 8710)")
    serve.add_argument("--tls-cert", metavar="FILE", help="serve HTTPS with this PEM certificate chain")
    serve.add_argument("--tls-key", metavar="FILE", help="its private key, unless that is in the same file")
    serve.add_argument("--path-prefix", type=_prefix, default="", metavar="PATH", help="serve under it, as in /hive")
    serve.add_argument("--rate-limit", type=_rate, metavar="CALLS", help="a second, for each key (default: 2000)")
    serve.add_argument("--no-access-log", action="store_true", help="do not log each request")

    option = serve.add_argument_group("signing in with a company account, through OpenID Connect").add_argument
    option("--oidc-issuer", type=_address, metavar="URL", help="the provider, such as https://accounts.google.com")
    option("--oidc-client-id", metavar="ID", help="what the provider calls this hive")
    option("--oidc-client-secret", metavar="SECRET", help="better given as BHIVED_SERVE_OIDC_CLIENT_SECRET")
    about_rules = "who may enter, as in domain:example.com=writer,group:platform=admin,email:lead@example.com=admin"
    option("--oidc-allow", type=_rules, action=_Extend, metavar="RULES", help=f"{about_rules} (default: nobody)")
    option("--oidc-team", default="local", metavar="NAME", help="the team that they join (default: local)")
    option(
        "--oidc-groups-claim", default="groups", metavar="NAME", help="the claim with their groups (default: groups)"
    )
    option("--oidc-scopes", default="openid email profile", metavar="TEXT", help="(default: openid email profile)")
    option("--oidc-key-lifetime", type=_span, default="30d", metavar="TIME", help="of `bhived login` (default: 30d)")
    option("--public-url", type=_address, metavar="URL", help="the hive as browsers reach it (default: as they ask)")

    for action in serve._actions:
        if action.dest != "help" and (value := os.environ.get(f"BHIVED_SERVE_{action.dest.upper()}", "").strip()):
            action.default, action.required = value, False  # argparse converts it, if no option takes its place.
            action.type = _switch if action.nargs == 0 else action.type


class _Extend(Action):
    """As argparse's `extend`, except that options replace a default from the environment."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, [*(earlier if isinstance(earlier, list) else []), *values])


def _switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ArgumentTypeError("set its variable to 1 or 0")
    return text.lower() in ("1", "true", "yes", "on")


def _rules(text: str) -> list[tuple[str, ...]]:
    """A group's name may hold spaces, commas and equals signs, as one from a directory does."""
    rule = rf"(?i)(domain|email|group):\s*(\S.*?)\s*=\s*({'|'.join(get_args(Role))})(?:[,\s]+|$)"
    rules = re.findall(rule, text)
    if re.sub(rule, "", text).strip() or any(re.search(r"[,\s](domain|email|group):", each[1]) for each in rules):
        raise ArgumentTypeError("give rules such as domain:example.com=writer or group:platform=admin")
    rules = [(kind.lower(), value, role.lower()) for kind, value, role in rules]
    return [(kind, value if kind == "group" else value.lower().lstrip("@"), role) for kind, value, role in rules]


def _address(text: str) -> str:
    if not re.fullmatch(r"(https://[^/\s]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(/\S*)?", text):
        raise ArgumentTypeError("give an address that starts with https://")
    return text.rstrip("/")


def _span(text: str) -> int:
    if not re.fullmatch(r"\d+[a-z]?", text):
        raise ArgumentTypeError("give a time such as 12h or 90d")
    return lifetime(text)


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


def _provider(args: Namespace) -> Provider | None:
    from bhived_server.errors import HiveError
    from bhived_server.keys import checked_team

    if not (args.oidc_issuer or args.oidc_client_id or args.oidc_allow):
        return None
    if not (args.oidc_issuer and args.oidc_client_id):
        raise HiveError("signing in needs both --oidc-issuer and --oidc-client-id")
    if not args.oidc_allow:
        say("Without --oidc-allow, nobody may sign in with a company account.")
    from bhived_server.console.provider import Provider

    return Provider(
        issuer=args.oidc_issuer,
        client_id=args.oidc_client_id,
        client_secret=args.oidc_client_secret,
        rules=args.oidc_allow or [],
        team=checked_team(args.oidc_team),
        scopes=" ".join(dict.fromkeys(["openid", *args.oidc_scopes.replace(",", " ").split()])),
        groups_claim=args.oidc_groups_claim,
        key_seconds=args.oidc_key_lifetime,
        public_url=args.public_url and args.public_url.removesuffix(args.path_prefix) + args.path_prefix,
    )


def _extra_routes(provider: Provider | None) -> list[ExtraRoute]:
    """Those that need the client, which the hive cannot import."""
    from bhived.mcp.hive_route import hive_route
    from bhived_server.console.application import console_route
    from bhived_server.http.serving.application import keyed_route

    from .console_client import ConsoleClient

    return [keyed_route("/mcp", hive_route), keyed_route("/mcp/", hive_route), console_route(ConsoleClient(), provider)]


def _serve(args: Namespace) -> None:
    from bhived_server.errors import HiveError
    from bhived_server.hive import Hive
    from bhived_server.http.serving import change_log, logs, monitoring, rate_limit
    from bhived_server.http.serving.application import Application
    from bhived_server.http.serving.gate import Gate
    from bhived_server.http.serving.server import Server, listen

    if args.tls_key and not args.tls_cert:
        raise HiveError("--tls-key needs --tls-cert")
    provider = _provider(args)
    change_log.log.setLevel(logging.INFO)
    monitoring.access_log.setLevel(logging.WARNING if args.no_access_log else logging.INFO)
    with Hive(args.db, keywords_only=args.keywords_only) as hive, ExitStack() as stack, suppress(KeyboardInterrupt):
        stack.enter_context(logs.written_in_background())
        stack.enter_context(change_log.logging_changes(hive.database))
        gate = stack.enter_context(closing(Gate(hive, args.rate_limit or rate_limit.CALLS_PER_SECOND)))
        listener = stack.enter_context(listen(args.host, args.port))
        application = Application(gate, _extra_routes(provider), args.path_prefix)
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
