"""What every result has. Its fields are read from the answer's JSON by their annotations."""

from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import MISSING, field, fields
from datetime import date, datetime
from functools import cache
from types import UnionType
from typing import Any, Literal, NamedTuple, Self, Union, cast, get_args, get_origin, get_type_hints

from .readers import as_float, as_int, as_str

Reader = Callable[[Any], Any]
"""Makes a value from parsed JSON, or gives None if that is of no use."""

_PLAIN_READERS: dict[type, Reader] = {str: as_str, int: as_int, float: as_float}


class Result:
    """The base of what the client returns: frozen dataclasses, with the answer's own JSON in `raw`.

    A field that the answer lacks, or has in another type, is None if it may be, and otherwise empty.
    """

    raw: Mapping[str, Any]

    @classmethod
    def from_api(cls, data: dict[str, Any]) -> Self:
        """Reads one from the JSON of an answer."""
        return cls._read(data, {})

    def to_dict(self) -> dict[str, Any]:
        """A copy of its JSON, with the names that the API uses."""
        return deepcopy(dict(self.raw))

    @classmethod
    def _read(cls, data: dict[str, Any], given: Mapping[str, Any]) -> Self:
        """`given` has the fields that the answer must not decide, and those that need more than their annotation."""
        readers, when_absent = _plan(cast(Hashable, cls))
        values = when_absent.copy()
        for key, sent in data.items():
            if key in readers:
                name, read = readers[key]
                if (value := read(sent)) is not None:
                    values[name] = value
        values.update(given, raw=data)
        return cls(**values)


def raw_field() -> Any:
    return field(default_factory=dict, repr=False, compare=False)


def reader_for(kind: Any) -> Reader:
    """For a type that a result's field may have."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):  # The other one is None.
        return reader_for(arguments[0])
    if origin is Literal:  # A value that is newer than this client passes.
        return reader_for(type(arguments[0]))
    if origin is tuple:
        return _tuple_reader(reader_for(arguments[0]))
    if kind is Any:
        return lambda value: value
    if kind in _PLAIN_READERS:
        return _PLAIN_READERS[kind]
    if kind in (date, datetime):
        return lambda value: kind.fromisoformat(value) if isinstance(value, str) else None
    if origin is None and issubclass(kind, Result):
        return lambda value: kind.from_api(value) if isinstance(value, dict) else None
    return lambda value: value if isinstance(value, origin or kind) else None


def _tuple_reader(read_item: Reader) -> Reader:
    def read(items: object) -> tuple[Any, ...] | None:
        return tuple(item for item in map(read_item, items) if item is not None) if isinstance(items, list) else None

    return read


class _Plan(NamedTuple):
    readers: dict[str, tuple[str, Reader]]
    """Each field's name and reader, by its key in the JSON."""
    when_absent: dict[str, Any]
    """For the fields that have no default."""


@cache
def _plan(result: Any) -> _Plan:
    kinds = get_type_hints(result, localns={each.__name__: each for each in Result.__subclasses__()})
    own = [each for each in fields(result) if each.name != "raw"]
    return _Plan(
        {each.metadata.get("key", each.name): (each.name, reader_for(kinds[each.name])) for each in own},
        {each.name: _empty(kinds[each.name]) for each in own if each.default is MISSING},
    )


def _empty(kind: Any) -> Any:
    origin = get_origin(kind)
    if origin is Literal:
        return type(get_args(kind)[0])()
    if origin in (tuple, dict) or kind in (str, int, float, bool):
        return (origin or kind)()
    return kind.from_api({}) if isinstance(kind, type) and issubclass(kind, Result) else None
