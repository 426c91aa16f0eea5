"""API keys: who a request comes from, how keys are made and ended, and the record of what each one changed."""

from bhived_server.keys.callers import LOCAL, NOBODY, Caller, authenticate, checked_team, digest, operator
from bhived_server.keys.management import create_key

__all__ = ["LOCAL", "NOBODY", "Caller", "authenticate", "checked_team", "create_key", "digest", "operator"]
