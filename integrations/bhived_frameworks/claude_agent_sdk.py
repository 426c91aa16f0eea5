"""The Claude Agent SDK. It runs Claude Code, so its events are read as those of the coding agent's hook."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
from claude_agent_sdk import HookMatcher, McpSdkServerConfig
from claude_agent_sdk.types import HookEvent

from bhived._core.arguments import map_texts
from bhived._core.recent import Recent
from bhived.coding_agents.events import read_event, reply
from bhived.mcp.server import server_of
from bhived.recall import Entry, Ledger, Step, ToolResult
from bhived.tools import Tool
from bhived_results.rendering.recognition import ids_in
from bhived_spec.hosts import HOSTS

from ._content import text_of
from ._hook import Hook

_CLAUDE = HOSTS["claude"]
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
        name = event["hook_event_name"]
        key = self.clients.sync.operations.identity, event["session_id"], event.get("agent_id")
        session = _sessions.get(key) or _sessions.put(key, _Session())
        async with session.lock:
            if name == "PreCompact":  # The model is about to lose its blocks.
                session.ledger = Ledger(conversation=repr(key[1:]))
                return {}
            if session.ledger is None:
                transcript = "" if "agent_id" in event else event["transcript_path"]  # A subagent starts afresh.
                session.ledger = Ledger(await anyio.to_thread.run_sync(_shown_before, transcript), repr(key[1:]))
            prompt, results = _news(name, event)
            block = await self.recall.ablock_for(prompt, event, results=results, ledger=session.ledger)
        return reply(_CLAUDE, name, block) if block else {}


def _news(name: str, event: dict[str, Any]) -> tuple[str | None, list[Step]]:
    if (tool := event.get("tool_name", "")).startswith("mcp__") and not event.get("is_interrupt"):
        output = event.get("error") or text_of(event.get("tool_response"))
        return None, [ToolResult(output, failed="error" in event, tool=tool, arguments=event["tool_input"])]
    known = read_event(_CLAUDE, name, event)
    return known and known.prompt, known.steps if known else []


def _shown_before(transcript: str) -> list[Entry]:
    """A resumed session's transcript has its blocks, and those since the last compaction still reach the model."""
    texts: list[str] = []
    with suppress(OSError, ValueError), Path(transcript).open("rb") as lines:
        for line in lines:
            if b'"subtype":"compact_boundary"' in line:
                texts.clear()
            elif b"bhived-notes" in line:
                map_texts(texts.append, json.loads(line))
    return [Entry(block="\n".join(filter(ids_in, texts)), anchor="", position=0, searched={}, late={})]
