"""What a model reads when a tool fails: the cause, and what to do next."""

from bhived._core.errors import (
    APIError,
    AuthenticationError,
    BhivedError,
    ConfigurationError,
    DuplicateLessonError,
    InvalidArgumentError,
    WriteOutcomeUnknownError,
    WriteRefusedError,
)
from bhived.rendering.fence import code, inline

from ._definition import ToolDefinition

_LONGEST_CAUSE = 600


def failure_text(tool: ToolDefinition, error: Exception) -> str:
    if isinstance(error, DuplicateLessonError):
        return _duplicate(tool, error)
    if isinstance(error, WriteOutcomeUnknownError):
        return (
            f"Write outcome unknown ({error.reason}): the lesson may or may not have been saved. Do not reword it, "
            "which could store a second copy. Calling this tool again with identical arguments is safe."
        )
    # Another error's message is not ours, and may hold anything.
    cause = inline(str(error), _LONGEST_CAUSE) if isinstance(error, BhivedError) else type(error).__name__
    lead = f"Error writing {tool.fixed.get('type', 'lesson')}, NOT saved" if tool.writes else "Error querying bhived"
    return f"{lead}: {cause.rstrip('.')}. {_next_step(error)}".strip()


def _next_step(error: Exception) -> str:
    match error:
        case InvalidArgumentError():
            return "Correct that and call again."
        case WriteRefusedError(reason="credential"):
            return ""  # Its message says what to do.
        case APIError(status_code=404):
            return "Check the id, or carry on without bhived."
        case APIError(status_code=422):
            return "Correct the arguments if they are at fault, and call again."
        case AuthenticationError() | ConfigurationError() | WriteRefusedError():
            return "Do not try again: tell the user, and carry on without bhived."
    return "Carry on without bhived, or try again later."


def _duplicate(tool: ToolDefinition, error: DuplicateLessonError) -> str:
    similarity = f" ({error.similarity:.0%} similar)" if error.similarity is not None else ""
    revise = (
        "If it is yours and needs correcting, call again with it as supersedes_id and action update. "
        if "supersedes_id" in tool.schema["properties"]
        else ""
    )
    return (
        f"NOT saved: lesson {code(error.duplicate_of or 'unknown')} already says this{similarity}. {revise}"
        "If yours really differs, write it again and make the difference plain. Otherwise do nothing."
    )
