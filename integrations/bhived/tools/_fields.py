"""For frameworks whose tools return typed fields, which reach a model just as a tool's text does."""

from typing import Any

from bhived_results.rendering.fence import inline


def shown_fields(source: object, *names: str) -> dict[str, Any]:
    """These attributes, with each string cleaned and cut to one short line."""
    values = {name: getattr(source, name) for name in names}
    return {name: inline(value) if isinstance(value, str) else value for name, value in values.items()}
