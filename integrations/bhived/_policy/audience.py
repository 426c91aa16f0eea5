"""Finds out who will be able to read a lesson. A team key that loses its grant publishes without any error."""

from contextlib import suppress

from bhived._core import process
from bhived._core.errors import AuthenticationError, BhivedError, WriteRefusedError
from bhived._results.lessons import Visibility
from bhived._transport.flow import Flow
from bhived._transport.link import Link
from bhived._transport.retry import fetch
from bhived_api.api.default import read_subscription

VISIBILITY_BY_PLAN: dict[str | None, Visibility] = {"team": "private", "free": "public", "pro": "public"}
_QUICK_CHECK_SECONDS = 2.0
# Hashes, so that no key outlives its client. A collision can only refuse a write, never publish one.
_seen_as_team: process.Recent[int, bool] = process.Recent(200_000)


def read_plan(link: Link, *, patiently: bool = True) -> Flow[str | None]:
    request, parse = read_subscription.build_request(link.api), read_subscription.parse_success
    if patiently:
        subscription = yield from fetch(link, request, parse)
    else:
        subscription, _ = yield from link.attempt(request, parse, min(link.config.timeout, _QUICK_CHECK_SECONDS))
    if subscription.plan == "team":
        _seen_as_team.put(hash(link.identity), True)
    return subscription.plan or None


def must_stay_private(link: Link) -> bool:
    config = link.config
    stored_as_team = config.api_key is not None and config.api_key == config.stored_team_key
    return config.private_only or stored_as_team or bool(_seen_as_team.get(hash(link.identity)))


def check_audience(link: Link) -> Flow[Visibility | None]:
    """Where a write would land, or None if the service does not say. Refuses one that has to be private."""
    plan, finding = None, "the service did not name a plan that we know"
    if must_stay_private(link):
        try:
            plan = yield from read_plan(link)
        except AuthenticationError:
            raise
        except BhivedError as error:
            finding = f"its plan could not be checked ({error})"
    else:
        with suppress(BhivedError):
            plan = yield from read_plan(link, patiently=False)
    visibility = VISIBILITY_BY_PLAN.get(plan)
    if visibility != "private" and must_stay_private(link):
        finding = "its plan is not `team`, so this one would be public" if visibility else finding
        raise WriteRefusedError(
            f"lessons written with this key must stay private, but {finding}. Nothing was sent.",
            "not_private",
        )
    return visibility
