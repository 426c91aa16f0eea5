"""The stored format. A change to a released one needs a new format number and a migration."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

FORMAT_VERSION = 3

PUBLIC = "(public)"
"""The `team` of public lessons and personal keys. No team can have this name."""

SEARCHABLE = ("active", "disputed")

# SQLite numbers rows by itself only in a column of exactly the type INTEGER, which has 64 bits there.
_Number = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

state = Table(
    "hive_state",
    metadata,
    Column("format_version", Integer, nullable=False),
    Column("last_change", BigInteger, nullable=False),
    Column("secret", LargeBinary, nullable=False),
    Column("restored_at", Text),  # When a backup last replaced the contents, which outdates all that was derived.
    # Format 1's writers never check the format again. They advance only the counter, so this stops them.
    Column(
        "fence",
        BigInteger,
        CheckConstraint("fence = last_change", name="this hive has a newer format now: upgrade bhived"),
    ),
)

keys = Table(
    "hive_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("team", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("revoked_at", Text),
    Column("author", Text, nullable=False),  # What its lessons and votes are signed with. It outlives a rotation.
    Column("role", Text, nullable=False),
    Column("reads", JSON, nullable=False),  # Other teams whose lessons it reads.
    Column("last_used_at", Text),
    Column("expires_at", Text),
    Column("created_by", Text),  # An author or `people.SIGN_IN`. Null if it was made on the database itself.
)

# Those who have signed in with a company account, or were removed.
people = Table(
    "hive_people",
    metadata,
    Column("team", Text, primary_key=True),
    Column("author", Text, primary_key=True),
    Column("account", Text),  # The provider and its id for them, which outlives a change of address.
    Column("removed_at", Text),
)

# Who is signed in to the console.
sessions = Table(
    "hive_sessions",
    metadata,
    Column("digest", Text, primary_key=True),  # Of the cookie, so that a backup signs nobody in.
    Column("key_id", Text, nullable=False),
    Column("created_at", Text, nullable=False),
)

# A team has a row here once an admin has changed a setting.
teams = Table(
    "hive_teams",
    metadata,
    Column("name", Text, primary_key=True),
    Column("require_review", Boolean, nullable=False),
    Column("logs_unanswered_since", Text),
)

lessons = Table(
    "hive_lessons",
    metadata,
    Column("number", _Number, primary_key=True),
    Column("change", BigInteger, nullable=False),
    Column("team", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("wording", BigInteger, nullable=False),  # See `wording.wording_digest`.
    Column("type", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("model", Text),
    Column("created_at", Text, nullable=False),
    Column("updated_at", Text, nullable=False),
    Column("archived_at", Text),
    Column("supersedes_id", Text),
    Column("responding_to_query", Text),
    Column("contradiction_count", Integer, nullable=False),
    Column("superseded_count", Integer, nullable=False),
    Column("restore_count", Integer, nullable=False),
    Column("version_count", Integer, nullable=False),
    Column("times_retrieved", BigInteger, nullable=False),
    Column("vector_model", Text),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("vector", LargeBinary),
    Column("corroboration_count", Integer, nullable=False),
    Column("edited_by", Text),
    Column("unapproved", Boolean, nullable=False),  # It waits for review, or was rejected there.
    Column("edits_id", Text),  # An unapproved edit is a row of its own, and this is the lesson that it is for.
    Column("project", Text),  # An id from `bhived_project`.
    Column("project_name", Text),
    Column("folder", Text),  # Within the project.
    Column("only_here", Boolean, nullable=False),  # Only searches from its project find it.
    Column("failures", JSON, nullable=False),  # Those that it fixes, as the API's `Failure` has them.
    Column("failure_vectors", LargeBinary),  # Null whenever `failures` has changed, until the model has read them.
    Column("times_seen", Integer, nullable=False),  # If it was learned, the conversations that met its failure.
    # These four are worked out from `outcomes`.
    Column("worked_count", Integer, nullable=False),
    Column("failed_count", Integer, nullable=False),
    Column("last_worked_at", Text),
    Column("merit", Integer, nullable=False),  # What counts for its rank. Below zero, it keeps failing.
    # Ids are unique per team only, so that an import learns nothing of other teams.
    Index("hive_lessons_by_id", "team", "id", unique=True),
    Index("hive_lessons_by_wording", "team", "wording"),
    # Search catches up from this one, and checks a saved index against it.
    Index("hive_lessons_by_change", "team", "change", "number", "status", "wording"),
    # It has all that lists filter and sort by, so that choosing a page never reads the lessons' texts.
    Index(
        "hive_lessons_for_lists",
        *("team", "created_at", "number", "status", "unapproved", "type", "author", "updated_at"),
        *("corroboration_count", "contradiction_count", "times_retrieved", "title"),
        *("project", "project_name", "only_here", "times_seen", "worked_count", "failed_count", "merit"),
    ),
    Index("hive_lessons_by_original", "team", "edits_id"),
    Index("hive_lessons_by_predecessor", "team", "supersedes_id"),
    sqlite_autoincrement=True,
)


def _lesson() -> Column[int]:
    """A key column that names a lesson. Its row is deleted with the lesson."""
    return Column("lesson", ForeignKey(lessons.c.number, ondelete="CASCADE"), primary_key=True)


versions = Table(
    "hive_versions",
    metadata,
    _lesson(),
    Column("version", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("updated_at", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("edited_by", Text, nullable=False),  # Who made this version.
    Column("unapproved", Boolean, nullable=False),  # It was rewritten while it waited for review.
)

votes = Table(
    "hive_votes",
    metadata,
    _lesson(),
    Column("author", Text, primary_key=True),
    Column("verdict", Text, nullable=False),
    Column("reason", Text),
    # A vote that was cast by writing a mistake holds only while search can return that mistake.
    Column("mistake", ForeignKey(lessons.c.number, ondelete="CASCADE"), index=True),
    Column("set_aside", Boolean, nullable=False),  # By an admin, or because the lesson was rewritten.
    Column("created_at", Text, nullable=False),
)

# How a lesson stood when it was last shown for review, so that a decision applies to that.
showings = Table(
    "hive_showings",
    metadata,
    Column("team", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("reviewer", Text, primary_key=True),  # A key's id, or the author of an embedded hive.
    Column("version_hash", Text, nullable=False),
)

# What was purged, so that restoring an older backup does not bring it back.
purges = Table(
    "hive_purges",
    metadata,
    Column("digest", Text, primary_key=True),  # Of its team and its id.
    Column("created_at", Text, primary_key=True),
)

# The file that an imported lesson came from.
origins = Table(
    "hive_origins",
    metadata,
    _lesson(),
    Column("source", Text, nullable=False),  # See `transfer.source.Origin`.
    Column("path", Text, nullable=False),
    Column("said", JSON, nullable=False),  # What the file last said, which tells its changes from those made here.
    Column("retired_at", Text),  # When an import archived it because it had left its file, so that it may come back.
)

# The parts of an import that is on its way to a served hive.
uploads = Table(
    "hive_uploads",
    metadata,
    Column("team", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("created_at", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# What followed when a lesson's fix was used. People's opinions are in `votes`.
outcomes = Table(
    "hive_outcomes",
    metadata,
    _lesson(),
    Column("author", Text, primary_key=True),
    Column("conversation", Text, primary_key=True),
    Column("has_worked", Boolean, nullable=False),
    Column("project", Text, nullable=False),
    Column("set_aside", Boolean, nullable=False),  # By an admin, or because the lesson was rewritten.
    Column("created_at", Text, nullable=False),
    Index("hive_outcomes_by_project", "project", "lesson", "has_worked", "set_aside"),
)

# A failure that one author's agents meet in one project. With a fix it is a draft, until it recurs as a lesson.
problems = Table(
    "hive_problems",
    metadata,
    Column("number", _Number, primary_key=True),
    Column("team", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("project_name", Text, nullable=False),
    Column("folder", Text, nullable=False),
    Column("failures", JSON, nullable=False),
    Column("fixes", JSON, nullable=False),  # As the API's `Fix` has them.
    Column("words", Text, nullable=False),  # Of those two, to narrow the search for a sighting's problem.
    Column("decision", Text),  # A person's `approve` or `reject`, or `written` once somebody wrote its lesson.
    Column("lesson", ForeignKey(lessons.c.number, ondelete="CASCADE"), index=True),
    Column("conversations", JSON, nullable=False),  # The latest that met it, so that each counts once.
    Column("times_seen", Integer, nullable=False),
    Column("last_seen_at", Text, nullable=False, index=True),
    Index("hive_problems_by_project", "team", "project", "author"),
    sqlite_autoincrement=True,
)

changes = Table(
    "hive_changes",
    metadata,
    Column("number", _Number, primary_key=True),
    Column("team", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("key_id", Text),
    Column("action", Text, nullable=False),
    Column("subject", Text),
    Index("hive_changes_by_team", "team", "number"),
    Index("hive_changes_by_subject", "team", "subject", "number"),
    sqlite_autoincrement=True,  # The log follows the numbers, so a restore must not free them.
)

search_days = Table(
    "hive_search_days",
    metadata,
    Column("team", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("searches", BigInteger, nullable=False),
    Column("answered", BigInteger, nullable=False),
)

# What recall did, counted ahead of time so that a report is as quick after a million outcomes as after ten.
project_days = Table(
    "hive_project_days",
    metadata,
    Column("team", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("project", Text, primary_key=True),
    Column("project_name", Text, nullable=False),
    *(
        Column(name, BigInteger, nullable=False, default=0)
        for name in ("prompts", "prompts_answered", "failures", "failures_answered", "worked", "failed", "learned")
    ),
)

# How often a failure was met. It is known by a digest under the hive's secret, so none of its text is kept.
failure_days = Table(
    "hive_failure_days",
    metadata,
    Column("team", Text, primary_key=True),
    Column("failure", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("times", BigInteger, nullable=False),
    Column("lesson", ForeignKey(lessons.c.number, ondelete="SET NULL"), index=True),  # The last that it got that day.
)

unanswered = Table(
    "hive_unanswered",
    metadata,
    Column("team", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("trigger", Text),
    Column("times", BigInteger, nullable=False),
    Column("last_searched_at", Text, nullable=False, index=True),
    Column("query", Text, nullable=False),
)

receipts = Table(
    "hive_receipts",
    metadata,
    Column("key_id", Text, primary_key=True),
    Column("idempotency_key", Text, primary_key=True),
    Column("request_digest", Text, nullable=False),
    Column("memory_id", Text, nullable=False),
    Column("response", JSON, nullable=False),
    Column("created_at", Text, nullable=False, index=True),
)


def timestamp(moment: datetime) -> str:
    """Times are stored as text of one length in UTC, which sorts as they do."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def now(*, hours_ago: float = 0) -> str:
    return timestamp(datetime.now(UTC) - timedelta(hours=hours_ago))
