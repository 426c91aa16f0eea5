"""Whether a caller's role is enough. Which lessons and keys it reaches is decided where they are looked up."""

from typing import get_args

from bhived_server.keys import Caller
from bhived_server.keys.callers import not_allowed
from bhived_spec import Role

_RANKS = {role: rank for rank, role in enumerate(get_args(Role))}
"""Each role may do all that those before it may."""


def has_role(caller: Caller, role: Role) -> bool:
    return _RANKS[caller.role] >= _RANKS[role]


def require(caller: Caller, role: Role) -> None:
    if not has_role(caller, role):
        raise not_allowed(f"This needs the role {role}, and this key has the role {caller.role}. Nothing was changed.")
