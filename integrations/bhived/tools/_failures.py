"""What a model reads when a tool fails: the cause, and what to do next."""

from bhived._core.errors import (
    APIError,
    AuthenticationError,
    BhivedError,
    ConfigurationError,
    DuplicateLessonError,
    InvalidArgumentError,
    NotAllowedError,
    WriteOutcomeUnknownError,
    WriteRefusedError,
)
from bhived_results.rendering.fence import code, inline
from bhived_spec import texts

from ._definition import ToolDefinition

_LONGEST_CAUSE = 600


def failure_text(tool: ToolDefinition, error: Exception) -> str:
    """What a model reads about this error: its cause, and what to do next."""
    if isinstance(error, DuplicateLessonError):
        return _duplicate(tool, error)
    if isinstance(error, WriteOutcomeUnknownError):
        text = texts.WRITE_OUTCOME_UNKNOWN if tool.saves_lessons else texts.CHANGE_OUTCOME_UNKNOWN
        return text.format(reason=error.reason)
    # Another error's message is not ours, and may hold anything.
    cause = inline(str(error), _LONGEST_CAUSE) if isinstance(error, BhivedError) else type(error).__name__
    return f"{_what_failed(tool)}: {cause.rstrip('.')}. {_next_step(error)}".strip()


def _what_failed(tool: ToolDefinition) -> str:
    if tool.saves_lessons:
        return texts.WRITE_FAILED.format(type=tool.fixed.get("type", "lesson"))
    return texts.CHANGE_FAILED if tool.writes else texts.READ_FAILED


def _next_step(error: Exception) -> str:
    match error:
        case InvalidArgumentError():
            return texts.NEXT_CORRECT
        case WriteRefusedError(reason="credential"):
            return ""  # Its message says what to do.
        case APIError(status_code=404):
            return texts.NEXT_CHECK_ID
        case APIError(status_code=422):
            return texts.NEXT_CHECK_ARGUMENTS
        case NotAllowedError():
            return texts.NEXT_NOT_ALLOWED
        case AuthenticationError() | ConfigurationError() | WriteRefusedError(may_retry=False):
            return texts.NEXT_GIVE_UP
    return texts.NEXT_TRY_LATER


def _duplicate(tool: ToolDefinition, error: DuplicateLessonError) -> str:
    similarity = f" ({error.similarity:.0%} similar)" if error.similarity is not None else ""
    finding = texts.DUPLICATE.format(lesson_id=code(error.duplicate_of or "unknown"), similarity=similarity)
    if error.is_withdrawn:
        return f"{finding} {texts.WRITE_STAYS_ARCHIVED}"
    can_revise = "supersedes_id" in tool.schema["properties"]
    return " ".join([finding, *([texts.DUPLICATE_REVISE] if can_revise else []), texts.DUPLICATE_REWORD])
