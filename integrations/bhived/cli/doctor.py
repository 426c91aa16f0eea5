"""`bhived doctor`: which settings are in use, whether they work, and where a write would land."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from typing import TYPE_CHECKING, Any

import bhived

from .client_commands import add_command, open_client
from .output import print_json, print_table

if TYPE_CHECKING:
    from bhived._transport.link import Link

_PATIENCE_SECONDS = 5


def register(commands: _SubParsersAction[Any]) -> None:
    add_command(commands, "doctor", _doctor, "Check the settings and the service. Writes nothing.")


def _doctor(args: Namespace) -> int:
    with open_client(args, timeout=_PATIENCE_SECONDS, warmup_retries=0) as client:
        config, link = client.config, client.operations.link
        report = {
            "url": config.shown_url,
            "key_source": "not needed" if config.is_embedded else config.key_source,
        }
        problem = None
        try:
            report["service"] = f"answers ({_health(link)})"
        except bhived.BhivedError as error:
            report["service"], problem = "does not answer", error
        if not isinstance(problem, bhived.APIConnectionError):
            try:
                plan = client.get_plan()
                report |= {"plan": plan or "unknown", "writes": _where_writes_land(link, plan)}
                problem = None
            except bhived.BhivedError as error:
                problem = error
    report.setdefault("writes", "could not be checked")
    report |= {"problem": str(problem)} if problem else {}
    if args.json:
        print_json(report)
    else:
        first, *rest = [(name.replace("_", " "), value) for name, value in report.items() if name != "problem"]
        print_table(first, rest)
        print(f"\n{problem}" if problem else "\nAll is well.")
    return 1 if problem else 0


def _health(link: Link) -> str:
    from bhived._transport.flow import run
    from bhived_api import Client
    from bhived_api.api.default import read_health

    without_key = Client(str(link.config.url).rstrip("/"), {})
    health, _ = run(link.attempt(read_health.build_request(without_key), read_health.parse_success, _PATIENCE_SECONDS))
    return f"{health.status}, version {health.version}"


def _where_writes_land(link: Link, plan: str | None) -> str:
    from bhived._policy.audience import VISIBILITY_BY_PLAN, must_stay_private

    visibility = VISIBILITY_BY_PLAN.get(plan)
    if visibility != "private" and must_stay_private(link):
        return "refused, because they must stay private and this is not a team key"
    return visibility or "not verified, so treat them as public"
