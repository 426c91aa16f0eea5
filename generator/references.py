"""Resolves `$ref`. This is the only place that does: the hive and the client get the resolved document."""

import re
from functools import reduce
from operator import getitem
from typing import Any

from .source import Location, YamlFile


class Referenced(dict[str, Any]):
    """What a `$ref` pointed to, with the keys that stood beside the `$ref` on top."""

    def __init__(self, path: Location, target: dict[str, Any], own_keys: dict[str, Any]) -> None:
        super().__init__(target | own_keys)
        self.name = str(path[-1])
        self.variable = _variable(path)
        self.own_keys = own_keys


class ResolvedDocument:
    def __init__(self, file: YamlFile) -> None:
        self._file = file
        self.shared: dict[str, dict[str, Any]] = {}
        """Each part that is referred to, by the name of its variable, after the parts that it refers to."""
        self.data: dict[str, Any] = self._resolved(file.data, (), ())

    def _resolved(self, node: Any, location: Location, parents: tuple[Location, ...]) -> Any:
        if isinstance(node, list):
            return [self._resolved(item, (*location, index), parents) for index, item in enumerate(node)]
        if not isinstance(node, dict):
            return node
        if _variable(location) in self.shared:
            return Referenced(location, self.shared[_variable(location)], {})
        resolved = {key: self._resolved(value, (*location, key), parents) for key, value in node.items()}
        if "$ref" not in resolved:
            return resolved
        path = tuple(resolved["$ref"].split("/")[1:])
        if path in parents:  # A schema that contains itself cannot be written out, so it keeps this `$ref`.
            return resolved
        if _variable(path) not in self.shared:
            try:
                target = reduce(getitem, path, self._file.data)
            except (LookupError, TypeError):
                raise self._file.mistake((*location, "$ref"), f"{node['$ref']} does not exist") from None
            self.shared[_variable(path)] = self._resolved(target, path, (*parents, path))
        del resolved["$ref"]
        return Referenced(path, self.shared[_variable(path)], resolved)


def _variable(path: Location) -> str:
    return re.sub(r"\W", "_", "_".join(map(str, path))).removeprefix("components")
