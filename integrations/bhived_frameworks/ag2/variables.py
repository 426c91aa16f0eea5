"""AG2's own resolver is private."""

from collections.abc import Mapping
from typing import Any

from ag2 import Context, Variable

from bhived import user_key


def resolved(options: Mapping[str, Any], context: Context) -> dict[str, Any]:
    values = dict(options)
    for option, variable in options.items():
        if isinstance(variable, Variable):
            value = _look_up(variable, variable.name or option, context)
            values[option] = user_key(value) if option == "api_key" else value
    return values


def _look_up(variable: Variable, name: str, context: Context) -> Any:
    if name in context.variables:
        return context.variables[name]
    if variable.default is not ...:
        return variable.default
    if variable.default_factory is not ...:
        return variable.default_factory()
    raise KeyError(f"the conversation has no variable {name!r}")
