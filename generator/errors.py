"""The shape of `spec/errors.yaml`, and the patterns that both the client and the hive get from it."""

import re
from typing import Self

from pydantic import Field, model_validator

from .source import YamlFile
from .tools_file import Entry, Name, Text


class Case(Entry):
    """One way in which programs print such a thing."""

    pattern: Text
    examples: list[Text] = Field(min_length=1)
    """The pattern is found in each."""
    but_not: list[Text] = Field(default_factory=list)
    """No pattern of the kind is found in these."""

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        try:
            re.compile(f"(?:{self.pattern})")
        except re.error as error:
            raise ValueError(f"the pattern is no regular expression: {error}") from None
        return self


class Kind(Entry):
    means: Text
    cases: list[Case] = Field(min_length=1)

    @property
    def pattern(self) -> str:
        return "(?m:" + "|".join(case.pattern for case in self.cases) + ")"


def read_kinds(source: YamlFile) -> dict[str, Kind]:
    return source.parsed_as(dict[Name, Kind])
