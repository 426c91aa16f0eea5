"""The stored format. Any change to it needs a new FORMAT_VERSION, here and in docs/hive.md."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

FORMAT_VERSION = 1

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
)

lessons = Table(
    "hive_lessons",
    metadata,
    Column("number", _Number, primary_key=True),
    Column("change", BigInteger, nullable=False),
    Column("team", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("id_tag", BigInteger, nullable=False),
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
    Column("corroborated_by", JSON, nullable=False),
    Column("contradiction_count", Integer, nullable=False),
    Column("superseded_count", Integer, nullable=False),
    Column("restore_count", Integer, nullable=False),
    Column("version_count", Integer, nullable=False),
    Column("times_retrieved", BigInteger, nullable=False),
    Column("vector_model", Text),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("vector", LargeBinary),
    # Ids are unique per team only, so that an import learns nothing of other teams.
    Index("hive_lessons_by_id", "team", "id", unique=True),
    Index("hive_lessons_by_tag", "team", "id_tag"),
    Index("hive_lessons_by_change", "team", "change", "number"),
    Index("hive_lessons_by_age", "team", "created_at", "status", "type"),
    Index("hive_lessons_by_predecessor", "team", "supersedes_id"),
    sqlite_autoincrement=True,
)


def _lesson(name: str = "lesson", *, index: bool = False) -> Column[int]:
    """A key column that names a lesson. Its row is deleted with the lesson."""
    return Column(name, ForeignKey(lessons.c.number, ondelete="CASCADE"), primary_key=True, index=index)


versions = Table(
    "hive_versions",
    metadata,
    _lesson(),
    Column("version", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("updated_at", Text, nullable=False),
)

disputes = Table(
    "hive_disputes",
    metadata,
    _lesson(),
    _lesson("challenger", index=True),
    Column("confidence", Double, nullable=False),
)

fingerprints = Table(
    "hive_fingerprints",
    metadata,
    Column("fingerprint", BigInteger, primary_key=True),
    Column("lesson", BigInteger, primary_key=True),  # No foreign key, whose checks slow a large import.
    sqlite_with_rowid=False,
)

receipts = Table(
    "hive_receipts",
    metadata,
    Column("author", Text, primary_key=True),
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
