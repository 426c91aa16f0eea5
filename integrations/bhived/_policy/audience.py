"""Finds out who will be able to read a lesson. A team key that loses its grant publishes without any error."""

from contextlib import suppress

from bhived._core.errors import AuthenticationError, BhivedError, ConfigurationError, RateLimitError, WriteRefusedError
from bhived._core.recent import Recent
from bhived._transport.connection import Connection
from bhived._transport.flow import Flow
from bhived._transport.retry import fetch, is_transient
from bhived_results.lessons import Visibility
from bhived_results.readers import as_str
from bhived_spec import TEAM_KEY_PREFIX

VISIBILITY_BY_PLAN: dict[str | None, Visibility] = {"team": "private", "free": "public", "pro": "public"}
_QUICK_CHECK_SECONDS = 2.0
# Keys are remembered as hashes, so that none stays in memory. A collision can only refuse a write, never publish one.
_seen_as_team: Recent[int, bool] = Recent(200_000)
_seen_as_public: Recent[int, bool] = Recent(200_000)


def is_own(connection: Connection) -> Flow[bool]:
    """Whether it is a hive of one's own: ours, with private lessons, and no upstream. Raises if it cannot tell.

    A key of our hive never changes its team. So if its prefix does not tell, the hive is asked once.
    """
    config, name = connection.config, hash(connection.identity)
    if connection.origin == "upstream" or not config.may_be_own:
        return False
    if config.is_embedded or (config.api_key or "").startswith(TEAM_KEY_PREFIX):
        return True
    if not (_seen_as_team.get(name) or _seen_as_public.get(name)):
        yield from read_plan(connection, patiently=False)
    return bool(_seen_as_team.get(name))


def is_surely_own(connection: Connection) -> Flow[bool]:
    """False in doubt. For a call that can go ahead anyway, without what only a hive of one's own may get."""
    try:
        return (yield from is_own(connection))
    except BhivedError:
        return False


def read_plan(connection: Connection, *, patiently: bool = True) -> Flow[str | None]:
    if patiently:
        answer = yield from fetch(connection, "read_subscription", {})
    else:
        answer = yield from connection.attempt(
            "read_subscription", {}, min(connection.config.timeout, _QUICK_CHECK_SECONDS)
        )
    plan = as_str(answer.data.get("plan"))
    if plan in VISIBILITY_BY_PLAN:
        (_seen_as_team if plan == "team" else _seen_as_public).put(hash(connection.identity), True)
    return plan or None


def must_stay_private(connection: Connection) -> bool:
    config = connection.config
    stored_as_team = config.api_key is not None and config.api_key == config.stored_team_key
    return config.private_only or stored_as_team or bool(_seen_as_team.get(hash(connection.identity)))


def check_audience(connection: Connection) -> Flow[Visibility | None]:
    """Where a write would land, or None if the service does not say. Refuses one that has to be private."""
    if connection.config.is_embedded and connection.config.team is None:
        return "private"
    plan = None
    if must_stay_private(connection):
        try:
            plan = yield from read_plan(connection)
        except (AuthenticationError, ConfigurationError):
            raise
        except BhivedError as error:
            may_retry = is_transient(error) or isinstance(error, RateLimitError)
            raise _refusal(f"its plan could not be checked ({error})", may_retry) from None
    else:
        with suppress(BhivedError):
            plan = yield from read_plan(connection, patiently=False)
    visibility = VISIBILITY_BY_PLAN.get(plan)
    if visibility == "private" or not must_stay_private(connection):
        return visibility
    if visibility == "public":
        raise _refusal("its plan is not `team`, so this one would be public")
    raise _refusal("the service did not name a plan that we know", may_retry=plan is None)


def _refusal(finding: str, may_retry: bool = False) -> WriteRefusedError:
    message = f"lessons written with this key must stay private, but {finding}. Nothing was sent."
    return WriteRefusedError(message, "not_private", may_retry=may_retry)
