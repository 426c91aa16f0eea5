"""Dify. Importing its SDK patches the process with gevent, so everything here is blocking."""

from collections.abc import Generator, Mapping
from typing import Any, ClassVar

import dify_plugin
from dify_plugin.entities.tool import ToolInvokeMessage
from dify_plugin.errors.tool import ToolProviderCredentialValidationError

import bhived
from bhived.tools import Tool, ToolDefinition, ToolReply

_LESSON_FIELDS = (
    *("id", "title", "text", "type", "status", "score", "tier"),
    *("corroboration_count", "contradiction_count"),
)
_WARNING_FIELDS = ("id", "title", "text", "confidence", "tier")
_FIX_THE_KEY = "The API key is missing or was rejected. Update it in the plugin's authorization settings."


def connect(settings: Mapping[str, Any], user_agent: str) -> bhived.BhivedClient:
    """From the plugin's settings alone: the host's variables and config file are not this workspace's."""
    url = str(settings.get("api_url") or "").strip() or bhived.DEFAULT_API_URL
    if not url.lower().startswith(("http://", "https://")):
        raise bhived.ConfigurationError("the API URL must start with https:// or http://")
    allow_http, private_only = (
        str(settings.get(name)).lower() in ("true", "1") for name in ("allow_http", "private_only")
    )
    config = bhived.BhivedConfig(settings.get("api_key") or "", url, allow_http=allow_http, private_only=private_only)
    return bhived.BhivedClient(config=config, user_agent=user_agent)


class Provider(dify_plugin.ToolProvider):
    user_agent: ClassVar[str]

    def _validate_credentials(self, credentials: dict[str, Any]) -> None:
        try:
            connect(credentials, self.user_agent).get_plan()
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
        variables = _write_variables(reply.outcome) if self.definition.writes else _query_variables(reply.outcome)
        variables["error"] = text if variables["status"] in ("error", "unknown") else ""
        yield self.create_text_message(text)
        yield from (self.create_variable_message(name, value) for name, value in variables.items())


def _query_variables(outcome: object) -> dict[str, Any]:
    found = outcome if isinstance(outcome, bhived.QueryResult) else bhived.QueryResult("")
    return {
        "status": "ok" if found is outcome else "error",
        "query_id": found.query_id,
        "lesson_count": len(found.lessons),
        "warning_count": len(found.warnings),
        "lessons": [{name: getattr(each, name) for name in _LESSON_FIELDS} for each in found.lessons],
        "warnings": [{name: getattr(each, name) for name in _WARNING_FIELDS} for each in found.warnings],
    }


def _write_variables(outcome: object) -> dict[str, Any]:
    match outcome:
        case bhived.WriteResult():
            return {
                "status": "saved",
                "bhived_id": outcome.bhived_id,
                "action_performed": outcome.action_performed,
            }
        case bhived.DuplicateLessonError():
            return {"status": "duplicate", "bhived_id": outcome.duplicate_of or "", "action_performed": ""}
    status = "unknown" if isinstance(outcome, bhived.WriteOutcomeUnknownError) else "error"
    return {"status": status, "bhived_id": "", "action_performed": ""}
