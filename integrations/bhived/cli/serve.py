"""`bhived serve`."""

from __future__ import annotations

import logging
from argparse import Namespace, _SubParsersAction
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .hive_options import add_command, say

if TYPE_CHECKING:
    pass


def register(commands: _SubParsersAction[Any]) -> None:
    serve = add_command(commands, "serve", _serve, "Serve a hive over HTTP.", loads_model=True)
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=int, default=8710, help="0 picks a free one (default: %(default)s)")
    serve.add_argument("--tls-cert", metavar="FILE", help="serve HTTPS with this PEM certificate chain")
    serve.add_argument("--tls-key", metavar="FILE", help="its private key, unless that is in the same file")


def _serve(args: Namespace) -> None:
    from bhived_server.errors import HiveError
    from bhived_server.hive import Hive
    from bhived_server.http.serving import serve

    def announce(url: str) -> None:
        say(f"Serving {hive.database.name} at {url}")
        if not args.tls_cert and args.host not in ("127.0.0.1", "::1", "localhost"):
            say("Without --tls-cert, clients on other machines send their keys only with BHIVED_ALLOW_HTTP=1.")

    if args.tls_key and not args.tls_cert:
        raise HiveError("--tls-key needs --tls-cert")
    logging.basicConfig(format="%(asctime)s %(message)s")
    with Hive(args.db, keywords_only=args.keywords_only) as hive, suppress(KeyboardInterrupt):
        serve(hive, args.host, args.port, args.tls_cert, args.tls_key, announce)
