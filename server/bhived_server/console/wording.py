"""The console's words for the API's codes."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from bhived_server.console.markdown import revealed
from bhived_server.errors import RequestError, StorageError
from bhived_server.http.serving.application import told
from bhived_server.keys.people import SIGN_IN

STATUSES = {
    "active": "Agents can find it.",
    "waiting": "It waits for an admin's approval, and agents do not see it yet.",
    "archived": "It is archived, and agents do not see it.",
    "superseded": "A newer lesson has replaced it, and agents do not see it.",
    "disputed": "More authors call it wrong than say that it worked, and agents see it as disputed.",
}
WRITES = {
    "corroborated": "A teammate had written the very same, so yours counts as a vote for",
    "contradicted": "It contradicts a lesson with the same text, which is now flagged. Saved",
}
REASONS = {
    **{status: f"This lesson matches. {STATUSES[status]}" for status in ("archived", "superseded", "waiting")},
    "elsewhere": "This lesson matches, but it holds only in its own project.",
    "held back": "The hive found this lesson, but recall holds it back.",
    "weak": (
        "This is the nearest lesson, and an agent that asked would get it. Unasked, a lesson is shown only on strong "
        "evidence. If it is the right one, attach the failure to it, or add these words to its text."
    ),
    "none": "No lesson is anything like this.",
}
SETTINGS = {"require_review": "Require review", "log_unanswered": "Log unanswered searches"}
FILTERS = {
    "searchable": "In search",
    "helpful": "Has helped",
    "learned": "Learned",
    "unused": "Never found",
    "flagged": "Flagged",
    "failing": "Keeps failing",
}
MAKERS = {None: "the operator", SIGN_IN: "signing in"}
LIFETIMES = {"": "Never", "7": "In 7 days", "30": "In 30 days", "90": "In 90 days", "365": "In a year"}
TYPES = {"instruction": "Instruction", "mistake": "Mistake", "update": "Update", "note": "Note"}
TRIGGERS = {"failure": "After a failure", "message": "For a message"}
SORTS = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "updated": "Last changed",
    "stale": "Longest unchanged",
    "helpful": "Most helpful",
    "retrieved": "Most often found",
}
ROLES = {
    "reader": "Searches and reads.",
    "writer": "Also writes, votes and archives.",
    "admin": "Also reviews, edits any lesson and manages keys.",
}
ACTIONS = {
    "lesson.written": "wrote",
    "lesson.corroborated": "wrote again, and so voted for,",
    "lesson.edited": "edited",
    "lesson.archived": "archived",
    "lesson.restored": "restored",
    "lesson.approved": "approved",
    "lesson.rejected": "rejected",
    "lesson.kept": "set aside the votes against",
    "lesson.purged": "erased a lesson",
    "lessons.imported": "imported lessons",
    "edit.proposed": "proposed an edit to",
    "edit.approved": "approved an edit to",
    "edit.rejected": "rejected an edit to",
    "lesson.learned": "learned",
    "draft.dismissed": "dismissed a draft",
    "failure.attached": "attached a failure to",
    "failures.detached": "deleted the kept failures of",
    "vote.worked": "voted for",
    "vote.wrong": "flagged",
    "key.created": "created the key",
    "key.updated": "changed the rights of the key",
    "key.revoked": "revoked the key",
    "key.rotated": "rotated the key",
    "person.removed": "removed",
    "person.readmitted": "readmitted",
    "search.dismissed": "removed a search from the log",
    "team.require_review.on": "turned review on",
    "team.require_review.off": "turned review off",
    "team.log_unanswered.on": "turned the log of unanswered searches on",
    "team.log_unanswered.off": "turned the log of unanswered searches off",
}


def quoted(name: str) -> str:
    line = " ".join(revealed(name).split())
    return f"“{line[:100]}{'…' * (len(line) > 100)}”"


def state_of(lesson: Mapping[str, Any]) -> str:
    if lesson["edits_id"]:
        return f"{STATUSES[lesson['status']]} The lesson that it would change stays as it was."
    if lesson["is_failing"] and lesson["status"] == "disputed":
        return "Its fix keeps failing, so agents see it as disputed."
    return STATUSES[lesson["status"]]


def done(did: str, lesson: Mapping[str, Any]) -> str:
    """A notice names its lesson, and takes the rest from how that now stands."""
    return f"{did} {'an edit to ' * bool(lesson['edits_id'])}{quoted(lesson['title'])}. {state_of(lesson)}"


def decided(decision: str, before: Mapping[str, Any]) -> str:
    if before["status"] != "waiting":
        return "Kept" if decision == "approve" else "Archived"
    return f"Approved{' an edit to' * bool(before['edits_id'])}" if decision == "approve" else "Rejected"


class Problem(NamedTuple):
    message: str
    duplicate_of: str | None = None


def explained(error: RequestError | StorageError) -> Problem:
    if isinstance(error, StorageError):
        return Problem(str(told(error)))
    if isinstance(error.detail, dict):
        return Problem(error.detail["message"], error.detail.get("duplicate_of"))
    if isinstance(error.detail, list):
        return Problem(" ".join(dict.fromkeys(_fault(each["loc"][-1], each["msg"]) for each in error.detail)))
    return Problem(str(error.detail))


def _fault(field: object, message: str) -> str:
    """The API calls every field "the value", and says of an empty one that it is too short as well as blank."""
    name = f"The {field}".replace("_", " ")
    return re.sub("^the value", name, message.replace("is shorter than 1 character", "is blank")) + "."
