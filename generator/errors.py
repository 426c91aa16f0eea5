"""The shape of `spec/errors.yaml`, and the patterns that both the client and the hive get from it."""

import re

from pydantic import Field

from .source import YamlFile
from .tools_file import Entry, Name, Text


class Case(Entry):
    """One way in which programs print such a thing."""

    pattern: Text
    examples: list[Text] = Field(min_length=1)
    """The pattern is found in each."""
    but_not: list[Text] = Field(default_factory=list)
    """No pattern of the kind is found in these."""


class Kind(Entry):
    means: Text
    cases: list[Case] = Field(min_length=1)

    @property
    def pattern(self) -> str:
        return f"(?m:{'|'.join(case.pattern for case in self.cases)})"


def read_kinds(source: YamlFile) -> dict[str, Kind]:
    """With each pattern on one line, and with the earlier kinds that it names filled in."""
    kinds: dict[str, Kind] = {}
    for name, kind in source.parsed_as(dict[Name, Kind]).items():
        for index, case in enumerate(kind.cases):
            try:
                pattern = re.sub(
                    r"\{([a-z_]+)\}", lambda named: kinds[named[1]].pattern, case.pattern.replace("\n", "")
                )
                re.compile(f"(?:{pattern})")
            except (KeyError, re.error) as error:
                cause = f"no earlier kind is called {error}" if isinstance(error, KeyError) else str(error)
                raise source.mistake([name, "cases", index, "pattern"], cause) from None
            kind.cases[index] = case.model_copy(update={"pattern": pattern})
        kinds[name] = kind
    return kinds
