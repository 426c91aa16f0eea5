"""Finds the user's words and the tools' results in the prompts that CrewAI builds around them."""

import re
from typing import Any

from bhived.recall import Conversation, Message, MessageFormat, ToolResult
from bhived_spec.texts import BLOCK_HEADING

from ._chat import read_message, tool_names, with_block
from ._content import text_of

# CrewAI's wording around the user's words, and around a tool's result. It is in crewai/translations/en.json.
_BEFORE_WORDS = re.compile(r"\A(?:.*?^Current Task|User feedback): ", re.S | re.M)
_AFTER_WORDS = re.compile(
    r"\n+(?:This is the expected criteria|Begin! This is VERY|Provide your complete response:|# Memories from past"
    r"|Current Date: |Planning:\n|Trigger Payload: |Instructions: Use this feedback)"
    rf".*?(?={re.escape(BLOCK_HEADING)}|\Z)",
    re.S,
)
_TEXT_CALL = re.compile(r"^Action: *(.*?)\s*^Action Input:(.*?)^Observation: (.*)", re.S | re.M)
_TOOL_ERROR = re.compile(r"\s*(?:Error executing tool|I encountered an error while .*? This was the error): ")
_AFTER_RESULT = re.compile(r"\.\n Tool .* accepts these inputs: |\n\n*You (?:ONLY have access to|have called ')")
DROPPED_REPLY = {"role": "assistant"}


def conversation_of(messages: list[Any], call: dict[str, Any]) -> Conversation[Any]:
    """`call` has the keywords of the model call. `DROPPED_REPLY` must be taken out of the messages to send."""
    messages, before = _with_replies(messages)
    agent = call.get("from_agent")
    task: Any = call.get("from_task")
    conversation = Conversation(
        messages,
        MessageFormat(lambda message: _read(message, before.get(id(message), {})), with_block),
        context=task or agent,
        tool_names=[*tool_names(call.get("tools")), *(tool.name for tool in getattr(agent, "tools", None) or ())],
    )
    # CrewAI writes user messages too: summaries, reminders of the format, and the prompts of its planner.
    prompt = text_of(messages[-1].get("content")) if conversation.question else ""
    if not _BEFORE_WORDS.match(prompt):
        is_quoted = task and task.description in prompt  # As it is in the steps of a plan.
        conversation.question = _words(task.description) if is_quoted else None
    conversation.takes_block &= agent is not None  # Without one, CrewAI borrows the model for a job of its own.
    return conversation


def _with_replies(messages: list[Any]) -> tuple[list[Any], dict[int, Any]]:
    """Before a person's feedback or a reminder of the format, CrewAI drops the model's reply. This marks its place.

    It also gives the message before each other user message, by that one's id.
    """
    marked, before = list(messages), {}
    for position in reversed([at for at, message in enumerate(messages) if at and message.get("role") == "user"]):
        earlier, message = messages[position - 1 : position + 1]
        if earlier.get("role") == "user" or text_of(message.get("content")).startswith("User feedback: "):
            marked.insert(position, DROPPED_REPLY)
        else:
            before[id(message)] = earlier
    return marked, before


def _read(message: Any, earlier: Any) -> Message:
    """A model without function calling gets each result at the end of its own message, and then a prompt to go on."""
    view = read_message(message)
    follows_reply = view.role == "user" and earlier.get("role") == "assistant"
    if follows_reply and (step := _TEXT_CALL.search(text_of(earlier.get("content")))):
        result = ToolResult(step[3], tool=step[1], arguments=step[2])
        view = Message("tool", f"{step[3]}\n{view.text}", results=[result])
    text = _words(view.text) if view.role == "user" else view.text
    return view._replace(text=text, results=[_unwrapped(result) for result in view.results])


def _words(prompt: str) -> str:
    return _AFTER_WORDS.sub("", _BEFORE_WORDS.sub("", prompt))


def _unwrapped(result: ToolResult) -> ToolResult:
    output = _AFTER_RESULT.split(text_of(result.output))[0]
    error = _TOOL_ERROR.match(output)
    return result._replace(output=output[error.end() :] if error else output, failed=bool(error))
