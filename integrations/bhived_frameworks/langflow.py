"""Langflow. A saved flow holds a copy of each component's source, so the generated ones only declare their forms."""

# mypy: disable-error-code="no-untyped-call"

from copy import deepcopy
from itertools import chain
from typing import Any, ClassVar

from langchain_core.tools import StructuredTool
from lfx.custom.custom_component.component import Component
from lfx.schema import Data, DataFrame, Message
from lfx.utils.secrets import unwrap_secret_value

import bhived
from bhived import FailedApproach, Lesson, LessonWarning
from bhived.recall import Recall
from bhived.tools import Tool, ToolDefinition, ToolOptions, ToolReply, fitted, inline, is_mistake, shown_fields
from bhived_spec import HIVE_KEY_PREFIX

from ._content import with_text
from ._forms import connect


class BhivedComponent(Component):
    definitions: ClassVar[tuple[ToolDefinition, ...]]
    user_agent: ClassVar[str]

    def _form(self) -> dict[str, Any]:
        return {each.name: unwrap_secret_value(getattr(self, each.name)) for each in self.inputs if each.name}

    def _clients(self) -> bhived.BhivedClients:
        return bhived.BhivedClients(client=connect(self._form(), self.user_agent))

    def _call(self, definition: ToolDefinition, arguments: dict[str, Any]) -> ToolReply:
        try:
            clients = self._clients()
        except bhived.BhivedError as error:
            return ToolReply(definition, error)
        if definition.operation != "query":
            return Tool(definition, clients).run(arguments)
        top_k = min(max(self.max_results, 1), self.most_results)
        return Tool(definition, clients, self.scope, {"top_k": top_k}).run(arguments)

    async def _get_tools(self) -> list[Any]:
        """In tool mode, a model gets the same tools and reports as in any other framework."""
        form = self._form()
        own_hive = str(form["api_key"]).strip().startswith(HIVE_KEY_PREFIX)
        chosen = ToolOptions(extra_tools=form["extra_tools"]).chosen(self.definitions, own_hive)
        return [self._as_tool(definition, own_hive) for definition in chosen]

    def _as_tool(self, definition: ToolDefinition, own_hive: bool) -> StructuredTool:
        return StructuredTool(
            name=definition.name,
            description=definition.description_for(own_hive),
            args_schema=deepcopy(definition.schema),
            func=lambda **arguments: self._call(definition, arguments).text,
            tags=[definition.name],  # Langflow knows a tool by this, after a user renames it.
            callbacks=self.get_langchain_callbacks(),
        )


class SearchComponent(BhivedComponent):
    most_results: ClassVar[int]

    def search(self) -> DataFrame:
        definition = next(each for each in self.definitions if each.operation == "query")
        reply = self._call(definition, self._form())
        if not isinstance(found := reply.outcome, bhived.QueryResult):
            return DataFrame([{"error": reply.text}])
        hits = chain.from_iterable(fitted([found.notes(), found.failed_approaches], found.query))
        return DataFrame([_facts(hit) | {"text": hit.text, "query_id": inline(found.query_id)} for hit in hits])


class WriteComponent(BhivedComponent):
    def write(self) -> Data:
        by_type = {each.fixed["type"]: each for each in self.definitions if each.saves_lessons}
        data = {"saved": False, "lesson_type": self.lesson_type}
        if self.lesson_type not in by_type:
            return Data(data=data | {"error": f"lesson_type must be one of {', '.join(by_type)}"})
        reply = self._call(by_type[self.lesson_type], self._form())
        match reply.outcome:
            case bhived.WriteResult() as written:
                data |= shown_fields(written, "bhived_id", "query_id_linked")
                data |= {
                    "saved": True,
                    "action": inline(written.action_performed),
                    "remarks": " ".join(written.remarks),
                }
            case bhived.DuplicateLessonError() as duplicate:
                data |= shown_fields(duplicate, "duplicate_of", "similarity")
            case _:
                data["error"] = reply.text
        return Data(data=data)


class RecallComponent(BhivedComponent):
    async def with_lessons(self) -> Message:
        """A copy with the same id, by which an agent leaves the stored message out of its history."""
        message: Message = self.input_value
        recall: Recall[None] = Recall(clients=self._clients(), scope=self.scope, context=self.context or None)
        block = await recall.ablock_for(str(message.text or ""))
        if not block:
            return message
        text = with_text(message.text, block)
        return message.model_copy(update={"text": text, "data": message.data | {"text": text}})


def _facts(hit: Lesson | LessonWarning | FailedApproach) -> dict[str, Any]:
    kind = "failed_approach" if isinstance(hit, FailedApproach) else "warning" if is_mistake(hit) else "lesson"
    facts = {"kind": kind} | shown_fields(hit, "id", "title", "tier", "origin")
    if isinstance(hit, Lesson):
        return facts | shown_fields(hit, "type", "score", "status")
    return facts | {"type": "mistake", "score": getattr(hit, "confidence", 0.0), "status": "active"}
