"""The console's words for the API's codes."""

import re
from typing import NamedTuple

from bhived_server.errors import RequestError, StorageError
from bhived_server.http.serving.application import told

NOTICES = {
    "created": "Saved. Agents can find it now.",
    "corroborated": "A teammate had already written this very lesson. Yours counts as a vote that it worked.",
    "contradicted": "Saved. It contradicts a lesson with the same text, which is now flagged.",
    "waiting": "Saved for review. Agents will not see it until an admin approves it.",
    "edited": "Saved.",
    "archived": "Archived. Agents no longer see it.",
    "restored": "Restored.",
    "voted": "Your vote is counted.",
    "approve": "Approved.",
    "reject": "Archived. You can restore it from the list of lessons.",
    "dismissed": "Removed from the log.",
    "revoked": "Revoked. The key has stopped working, and its sign-ins have ended.",
    "settings": "Settings saved.",
    "signed-out": "You are signed out.",
}
STATUSES = {
    "waiting": "This waits for an admin's approval. Agents do not see it yet.",
    "archived": "This lesson is archived. Agents do not see it.",
    "superseded": "A newer lesson has replaced this one. Agents do not see it.",
    "disputed": "More authors call this lesson wrong than say that it worked. Agents see it as disputed.",
}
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
