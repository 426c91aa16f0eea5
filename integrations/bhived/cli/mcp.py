"""`bhived mcp`, and the `bhived-mcp` program, which takes the same options."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable
from typing import Any, get_args

from bhived_spec import Scope

from .exit_codes import exit_code_of

_ABOUT = "Serve the tools over MCP, on standard input and output unless --http is given."


def register(commands: _SubParsersAction[Any]) -> None:
    parser = commands.add_parser("mcp", help="Serve the tools over MCP.", description=_ABOUT)
    parser.add_argument("--folder", help="the project, if the host starts this server in another folder")
    _add_options(parser).set_defaults(run=_mcp)


def standalone(build_server: Callable[..., Any]) -> int:
    args = _add_options(ArgumentParser(description=_ABOUT)).parse_args()
    return exit_code_of(lambda: _serve(build_server(**_tool_options(args)), args.http))


def _add_options(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--http", type=_port, metavar="PORT", help="serve http://127.0.0.1:PORT/mcp")
    parser.add_argument("--read-only", action="store_true", help="leave out the tools that change something")
    parser.add_argument("--private-only", action="store_true", help="refuse writes that would be public")
    parser.add_argument("--scope", choices=get_args(Scope), help="the widest scope that the model may search")
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise ArgumentTypeError("a port is a number up to 65535")
    return int(text)


def _mcp(args: Namespace) -> None:
    from bhived.coding_agents.agent_tools import agent_server

    _serve(agent_server(args.folder, _tool_options(args)), args.http)


def _tool_options(args: Namespace) -> dict[str, Any]:
    return {"read_only": args.read_only, "private_only": args.private_only, "scope": args.scope}


def _serve(server: Any, port: int | None) -> None:
    from bhived.mcp.transports import serve_loopback, serve_stdio

    if port is None:
        serve_stdio(server)
    else:
        serve_loopback(server, port)
