"""LiteLLM, as a library and as a proxy."""

from dataclasses import dataclass
from typing import Any

import litellm
from litellm.constants import LITTELM_INTERNAL_HEALTH_SERVICE_ACCOUNT_NAME as HEALTH_CHECK
from litellm.integrations.custom_logger import CustomLogger
from litellm.llms.base_llm.chat.transformation import BaseConfig
from litellm.types.utils import CallTypes, LlmProviders
from litellm.utils import ProviderConfigManager

from bhived.recall import Conversation, Hook, MessageFormat

from ._chat import fields_of, listed, read_message, then_block, tool_names, with_block

_CHAT_CALLS = ("completion", "acompletion")
_HISTORY_FIELDS = {
    "acompletion": "messages",
    "anthropic_messages": "messages",
    "responses": "input",
    "aresponses": "input",
}
_CALLER_FIELDS = ("user_api_key_hash", "user_api_key_user_id", "user_api_key_end_user_id")


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[dict[str, Any]], CustomLogger):
    def __post_init__(self) -> None:
        super().__post_init__()
        CustomLogger.__init__(self)
        self.mark = f"bhived_{id(self)}"  # Public, as LiteLLM drops a callback whose attributes equal another's.

    def with_lessons(self, messages: list[Any], **request: Any) -> list[Any]:
        """The messages to send, for a call that the callback cannot change. Pass its `tools` and `user` too."""
        return self.recall.messages_for(_conversation(messages, request, is_chat=True))

    async def async_pre_call_deployment_hook(
        self, kwargs: dict[str, Any], call_type: CallTypes | None
    ) -> dict[str, Any] | None:
        """In the proxy, this comes after the guardrails that mask or block a request."""
        kind = call_type.value if call_type else ""
        field = _HISTORY_FIELDS.get(kind, "")
        details = getattr(kwargs.get("litellm_logging_obj"), "model_call_details", {})
        if not (history := kwargs.get(field)) or not self._is_due(details, kwargs, kind):
            return None
        if field == "input" and isinstance(history, str):
            history = [{"role": "user", "content": history}]
        messages = await self.recall.amessages_for(_conversation(listed(history), kwargs, kind in _CHAT_CALLS))
        return kwargs | {field: messages} if messages and messages != history else None

    def log_pre_api_call(self, model: str, messages: Any, kwargs: dict[str, Any]) -> None:
        """The only callback that `completion` runs first. It sees the provider's request, which is about to be sent."""
        if self not in litellm.callbacks:  # LiteLLM keeps one call's `callbacks=` for everyone's later calls.
            return
        request = kwargs | fields_of(kwargs.get("litellm_params"))
        if kwargs.get("call_type") not in _CHAT_CALLS or not self._is_due(kwargs, request, "provider's request"):
            return
        body = fields_of(kwargs.get("additional_args")).get("complete_input_dict")
        if isinstance(body, dict) and "messages" in body and not _is_signed(model, kwargs.get("custom_llm_provider")):
            conversation = _conversation(body["messages"], request | {"tools": body.get("tools")}, is_chat=True)
            body["messages"] = self.recall.messages_for(conversation)
        else:
            self.logger.warning("bhived recall skipped: for %s, use acompletion or with_lessons", model)

    def _is_due(self, details: dict[str, Any], request: dict[str, Any], stage: str) -> bool:
        """A call passes several stages, as when one API is translated into another. Only the first one recalls."""
        is_health_check = HEALTH_CHECK in listed(_metadata(request).get("tags"))
        return details.setdefault(self.mark, stage) == stage and not is_health_check


def _is_signed(model: str, provider: Any) -> bool:
    """Then the request's bytes are final before any callback sees it, as for Bedrock, SageMaker and OCI."""
    is_known = provider in litellm.provider_list
    config = ProviderConfigManager.get_provider_chat_config(model, LlmProviders(provider)) if is_known else None
    signs_itself = config is not None and type(config).sign_request is not BaseConfig.sign_request
    return signs_itself or "bedrock" in str(provider)


def _conversation(messages: list[Any], request: dict[str, Any], is_chat: bool) -> Conversation[Any]:
    metadata = _metadata(request)
    return Conversation(
        messages,
        MessageFormat(read_message, with_block if is_chat else then_block),
        context=request | {"messages": messages},
        tool_names=tool_names(request.get("tools")),
        is_whole=not (request.get("previous_response_id") or request.get("conversation")),
        user=repr([request.get("user"), *map(metadata.get, _CALLER_FIELDS)]),
    )


def _metadata(request: dict[str, Any]) -> dict[str, Any]:
    """Where an API has a `metadata` field of its own, the proxy uses the second name."""
    return fields_of(request.get("metadata")) | fields_of(request.get("litellm_metadata"))
