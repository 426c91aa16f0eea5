"""Bases for the generated input models, for frameworks that insist on validating with pydantic."""

from copy import deepcopy
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError, model_validator

from bhived.tools import ToolDefinition


class ToolInput(BaseModel):
    """Cleans arguments as the tool runner does, and reports the finished schema."""

    definition: ClassVar[ToolDefinition]

    @model_validator(mode="before")
    @classmethod
    def _clean(cls, arguments: Any) -> dict[str, Any]:
        return cls.definition.clean(arguments)

    @classmethod
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return deepcopy(cls.definition.schema)


class ForgivingInput(ToolInput):
    """Lets faulty arguments through to the runner. Its message names the fault, and the framework's would not."""

    @classmethod
    def model_validate(cls, obj: Any, **kwargs: Any) -> Self:
        try:
            return super().model_validate(obj, **kwargs)
        except ValidationError:
            given = dict(obj) if isinstance(obj, dict | BaseModel) else {}
            return cls.model_construct(**{name: given.get(name) for name in cls.model_fields})

    def model_dump(self, **kwargs: Any) -> dict[str, Any]:
        kwargs["warnings"] = False
        return super().model_dump(**kwargs)
