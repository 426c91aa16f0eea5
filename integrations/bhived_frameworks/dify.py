"""Dify. Importing its SDK patches the process with gevent, so everything here is blocking."""

from collections.abc import Generator
from typing import Any, ClassVar

import dify_plugin
from dify_plugin.entities.tool import ToolInvokeMessage
from dify_plugin.errors.tool import ToolProviderCredentialValidationError

import bhived
from bhived.tools import Tool, ToolDefinition, ToolReply, fitted, inline, shown_fields
from bhived_spec import texts

from ._forms import connect, is_ticked

_LESSON_FIELDS = (
    "id",
    "title",
    "type",
    "status",
    "score",
    "tier",
    "origin",
    "corroboration_count",
    "contradiction_count",
)
_WARNING_FIELDS = ("id", "title", "confidence", "tier", "origin")
_FIX_THE_KEY = "The API key is missing or was rejected. Update it in the plugin's authorization settings."


class Provider(dify_plugin.ToolProvider):
    user_agent: ClassVar[str]

    def _validate_credentials(self, credentials: dict[str, Any]) -> None:
        try:
            client = connect(credentials, self.user_agent)
            client.get_plan()
            if client.config.upstream:
                bhived.BhivedClient(config=client.config.upstream, user_agent=self.user_agent).get_plan()
        except bhived.BhivedError as error:
            message = _FIX_THE_KEY if isinstance(error, bhived.AuthenticationError) else str(error)
            raise ToolProviderCredentialValidationError(message) from None


class DifyTool(dify_plugin.Tool):
    definition: ClassVar[ToolDefinition]
    user_agent: ClassVar[str]

    def _invoke(self, tool_parameters: dict[str, Any]) -> Generator[ToolInvokeMessage, None, None]:
        try:
            clients = bhived.BhivedClients(client=connect(self.runtime.credentials, self.user_agent))
            reply = Tool(self.definition, clients).run(tool_parameters)
        except bhived.BhivedError as error:
            reply = ToolReply(self.definition, error)
        text = reply.text
        if isinstance(reply.outcome, bhived.AuthenticationError):
            text = f"{text.partition(':')[0]}: {_FIX_THE_KEY}"
        # An agent appends the variables to the model's input, so they are cleaned and cut as the text is.
        variables = _VARIABLES.get(self.definition.operation, _status)(reply)
        variables["error"] = text if variables["status"] in ("error", "unknown") else ""
        if is_ticked(tool_parameters.get("for_agent")):  # The text has the lessons already.
            variables |= {"notice": "", "lessons": [], "warnings": []}
        yield self.create_text_message(text)
        yield from (self.create_variable_message(name, value) for name, value in variables.items())


def _status(reply: ToolReply) -> dict[str, Any]:
    if isinstance(reply.outcome, bhived.WriteOutcomeUnknownError):
        return {"status": "unknown"}
    return {"status": "error" if reply.failed else "ok"}


def _search_variables(reply: ToolReply) -> dict[str, Any]:
    found = reply.outcome if isinstance(reply.outcome, bhived.QueryResult) else bhived.QueryResult("")
    lessons, warnings = fitted([found.lessons, found.warnings], found.query)
    return _status(reply) | {
        "query_id": inline(found.query_id),
        "lesson_count": len(lessons),
        "warning_count": len(warnings),
        "notice": texts.NOTICE if lessons or warnings else "",
        "lessons": [shown_fields(each, *_LESSON_FIELDS) | {"text": each.text} for each in lessons],
        "warnings": [shown_fields(each, *_WARNING_FIELDS) | {"text": each.text} for each in warnings],
    }


def _write_variables(reply: ToolReply) -> dict[str, Any]:
    variables = _status(reply) | {"bhived_id": "", "action_performed": "", "remarks": ""}
    match reply.outcome:
        case bhived.WriteResult() as written:
            facts = shown_fields(written, "bhived_id", "action_performed")
            return variables | facts | {"status": "saved", "remarks": " ".join(written.remarks)}
        case bhived.DuplicateLessonError(duplicate_of=existing):
            return variables | {"status": "duplicate", "bhived_id": inline(existing or ""), "remarks": reply.text}
    return variables


_VARIABLES = {"query": _search_variables, "write_memory": _write_variables}
