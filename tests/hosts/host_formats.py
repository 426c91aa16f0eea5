"""Each host's hook input and reply, written apart from `spec/hosts.yaml`.

All but Cursor's were recorded from the real programs. Cursor's follow its documentation; it has not been run.
"""

import json

from support import BIN

HOSTS = ["claude", "codex", "cursor", "gemini", "copilot"]

COMMAND = "python3 -c 'import frobnicator'"
ERROR = "ModuleNotFoundError: No module named 'frobnicator'"
TRACEBACK = f'Traceback (most recent call last):\n  File "<string>", line 1, in <module>\n{ERROR}'
FIX = "Install the distribution python-frob"
LESSON = {"title": "No module named 'frobnicator'", "text": f"{ERROR}\n{FIX}, which holds that module."}


def hook_command(host, event_name):
    return [BIN / "bhived-hook", host, *([event_name] if host == "copilot" else [])]


def _event(host, name, session, **fields):
    if host == "copilot":
        return name, {"sessionId": session, **fields}
    return name, {"conversation_id" if host == "cursor" else "session_id": session, "hook_event_name": name, **fields}


def prompt(host, text, session="one"):
    names = {"cursor": "beforeSubmitPrompt", "gemini": "BeforeAgent", "copilot": "userPromptSubmitted"}
    return _event(host, names.get(host, "UserPromptSubmit"), session, prompt=text)


def ran(host, command=COMMAND, output=TRACEBACK, code=1, session="one", **more):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    match host:
        case "claude" if code:
            name, fields = "PostToolUseFailure", {**call, "error": f"Exit code {code}\n{output}", "is_interrupt": False}
        case "claude":
            name, fields = "PostToolUse", {**call, "tool_response": {"stdout": output, "interrupted": False}}
        case "codex":
            name, fields = "PostToolUse", {**call, "tool_response": output, "tool_use_id": "call_1"}
        case "cursor" if code:
            name, fields = "postToolUseFailure", {**call, "tool_name": "Shell", "error_message": output}
        case "cursor":
            result = json.dumps({"exitCode": 0, "stdout": output})
            name, fields = "postToolUse", {**call, "tool_name": "Shell", "tool_output": result}
        case "gemini":
            ending = f"Exit Code: {code}\n" * bool(code) + "Process Group PGID: 20226"
            result = {"llmContent": f"<untrusted_context>\nOutput: {output}\n{ending}\n</untrusted_context>"}
            name, fields = "AfterTool", {**call, "tool_name": "run_shell_command", "tool_response": result}
        case "copilot":
            result = {"textResultForLlm": f"{output}\n<shellId: 0 completed with exit code {code}>"}
            name, fields = "postToolUse", {"toolName": "bash", "toolArgs": {"command": command}, "toolResult": result}
    return _event(host, name, session, **fields | more)


def compacted(host, session="one"):
    if host in ("claude", "codex"):
        return _event(host, "SessionStart", session, source="compact")
    return _event(host, "PreCompress" if host == "gemini" else "preCompact", session, trigger="manual")


def started(host, source="startup", session="one"):
    return _event(host, "sessionStart" if host in ("cursor", "copilot") else "SessionStart", session, source=source)


def ended(host, words, session="one"):
    name = {"cursor": "stop", "gemini": "AfterAgent", "copilot": "agentStop"}.get(host, "Stop")
    field = {"gemini": "prompt_response", "claude": "last_assistant_message", "codex": "last_assistant_message"}.get(
        host
    )
    return _event(host, name, session, **({field: words} if field else {}))


def edited(host, path, old, new, session="one"):
    change = {"old_string": old, "new_string": new}
    match host:
        case "claude":
            name, fields = "PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": path, **change}}
        case "codex":
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n same\n*** End Patch"
            name, fields = "PostToolUse", {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        case "cursor":
            name, fields = "afterFileEdit", {"file_path": path, "edits": [change]}
        case "gemini":
            name, fields = "AfterTool", {"tool_name": "replace", "tool_input": {"file_path": path, **change}}
        case "copilot":
            name, fields = (
                "postToolUse",
                {"toolName": "edit", "toolArgs": {"path": path, "old_str": old, "new_str": new}},
            )
    return _event(
        host, name, session, **fields, **({"workspace_roots": ["/app"]} if host == "cursor" else {"cwd": "/app"})
    )


def text_in(host, reply):
    """The text that this host would give its model. Codex refuses a reply with any other key."""
    own = {"cursor": "additional_context", "copilot": "additionalContext"}.get(host, "hookSpecificOutput")
    assert set(reply or {}) <= {own, {"cursor": "continue", "copilot": "progress"}.get(host, "systemMessage")}
    value = (reply or {}).get(own, "")
    return value if isinstance(value, str) else value["additionalContext"]
