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


def text_in(host, reply):
    """The text that this host would give its model. Codex refuses a reply with any other key."""
    if reply is None:
        return ""
    [(key, value)] = reply.items()
    assert key == {"cursor": "additional_context", "copilot": "additionalContext"}.get(host, "hookSpecificOutput")
    return value if isinstance(value, str) else value["additionalContext"]
