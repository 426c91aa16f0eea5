"""A YAML file that can say on which line a value stands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

Location = Sequence[str | int]


class SpecError(Exception):
    """A mistake in a spec file, as `file:line: cause`."""


Shape = TypeVar("Shape")

_CAUSES = {
    "extra_forbidden": "there is no such key; is it misspelt?",
    "missing": "is missing",
    "model_type": "should be a mapping of keys to values",
}


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.name = f"{path.parent.name}/{path.name}"
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            self.data: Any = YAML(typ="safe", pure=True).load(self._text)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise SpecError(f"{self.name}:{line}: this is not UTF-8; save the file as UTF-8") from None
        except ReaderError as error:
            line = self._text.count("\n", 0, error.position) + 1
            raise SpecError(f"{self.name}:{line}: character U+{error.character:04X} is not allowed") from None
        except MarkedYAMLError as error:
            raise SpecError(f"{self.name}:{error.problem_mark.line + 1}: {_cause(error)}") from None

    def parsed_as(self, shape: type[Shape]) -> Shape:
        try:
            return TypeAdapter(shape).validate_python(self.data)
        except ValidationError as error:
            # A misspelt key is also a missing one, and its own line is the useful one.
            faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            mistakes = (self.mistake(fault["loc"], _CAUSES.get(fault["type"], fault["msg"])) for fault in faults)
            raise SpecError("\n".join(map(str, mistakes))) from None

    def mistake(self, location: Location, cause: str) -> SpecError:
        where = ".".join(map(str, location)) or "top level"
        return SpecError(f"{self.name}:{self._line(location)}: {where}: {cause}")

    def _line(self, location: Location) -> int:
        """The line of the deepest part of `location` that exists."""
        node, line = YAML(typ="safe", pure=True).compose(self._text), 0
        for step in location:
            if isinstance(node, MappingNode):
                children = {key.value: (key, value) for key, value in node.value}
            elif isinstance(node, SequenceNode):
                children = {str(index): (item, item) for index, item in enumerate(node.value)}
            else:
                break
            if str(step) not in children:
                break
            start, node = children[str(step)]
            line = start.start_mark.line
        return line + 1


def _cause(error: MarkedYAMLError) -> str:
    problem = str(error.problem).partition(" with value ")[0]
    return f"{problem} ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else problem
