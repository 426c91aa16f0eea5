"""API keys: who a request comes from, how keys are made and ended, and the record of what each one changed."""

from collections.abc import Callable
from typing import Any

from bhived_server.keys import management, people
from bhived_server.keys.callers import LOCAL, NOBODY, Caller, authenticate, checked_team, digest, operator
from bhived_server.keys.management import create_key

__all__ = ["CHANGES", "LOCAL", "NOBODY", "Caller", "authenticate", "checked_team", "create_key", "digest", "operator"]

CHANGES: dict[str, Callable[..., dict[str, Any]]] = {
    "create_key": management.create,
    "update_key": management.update,
    "rotate_key": management.rotate,
    "revoke_key": management.revoke,
    "remove_person": people.remove,
    "readmit_person": people.readmit,
}
"""By the spec's operation, for the handlers and for `bhived keys` on a database alike."""
