"""The Claude Agent SDK. It runs Claude Code, so its events are read as those of the coding agent's hook."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
from claude_agent_sdk import HookMatcher, McpSdkServerConfig
from claude_agent_sdk.types import HookEvent

from bhived.coding_agents.claude_code import news_in, reply_with, shown_before
from bhived.mcp.server import server_of
from bhived.recall import Hook, Ledger, Recent, Step, ToolResult
from bhived.tools import Tool

from ._content import text_of

_TOOLS = "Bash|PowerShell|Edit|MultiEdit|Write|mcp__.*"
_MATCHERS: dict[HookEvent, str | None] = {
    "UserPromptSubmit": None,
    "PostToolUse": _TOOLS,
    "PostToolUseFailure": _TOOLS,
    "PreCompact": None,
}


def as_server(tools: Iterable[Tool]) -> McpSdkServerConfig:
    """On our own MCP server, because the SDK's would refuse a count of "5" before the runner sees it."""
    return McpSdkServerConfig(type="sdk", name="bhived", instance=server_of(list(tools), structured=False))


@dataclass
class _Session:
    ledger: Ledger | None = None
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    """Parallel tool calls take turns, or two could show the same lesson."""


_sessions: Recent[tuple[object, ...], _Session] = Recent(2048)


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[dict[str, Any]]):
    def hooks(self, own: Mapping[HookEvent, list[HookMatcher]] | None = None) -> dict[HookEvent, list[HookMatcher]]:
        """The value of `ClaudeAgentOptions.hooks`, with your `own` kept."""
        hooks = dict(own or {})
        for event, matcher in _MATCHERS.items():
            hooks[event] = [*hooks.get(event, ()), HookMatcher(matcher, [self._answer])]
        return hooks

    async def _answer(self, event: Any, *_: object) -> Any:
        key = self.clients.identity, event["session_id"], event.get("agent_id")
        session = _sessions.setdefault(key, _Session())
        async with session.lock:
            if event["hook_event_name"] == "PreCompact":  # The model is about to lose its blocks.
                session.ledger = Ledger(conversation=repr(key[1:]))
                return {}
            if session.ledger is None:
                transcript = "" if "agent_id" in event else event["transcript_path"]  # A subagent starts afresh.
                session.ledger = Ledger(await anyio.to_thread.run_sync(shown_before, transcript), repr(key[1:]))
            prompt, results = _news(event)
            block = await self.recall.ablock_for(prompt, event, results=results, ledger=session.ledger)
        return reply_with(block, event)


def _news(event: dict[str, Any]) -> tuple[str | None, list[Step]]:
    if (tool := event.get("tool_name", "")).startswith("mcp__") and not event.get("is_interrupt"):
        output = event.get("error") or text_of(event.get("tool_response"))
        return None, [ToolResult(output, failed="error" in event, tool=tool, arguments=event["tool_input"])]
    return news_in(event)
