"""What can go wrong, in words that can be shown as they are."""


class HiveError(Exception):
    """The hive could not do what was asked. The message says why and holds no password."""


class NoHiveError(HiveError):
    """There is no hive at this URL, and none was to be created."""


class StorageError(HiveError):
    """The database failed. A write that was under way may or may not be stored."""

    code = "storage_unavailable"


class DamagedError(StorageError):
    """The database's file is corrupt, or is not a database."""


class NotSavedError(StorageError):
    """The database failed, and a write that was under way is surely not stored."""

    code = "not_saved"


class StorageFullError(NotSavedError):
    """The disk is full."""

    code = "storage_full"


class StorageBusyError(NotSavedError):
    """Another writer kept its lock for longer than this one could wait."""

    code = "storage_busy"


class StorageReadOnlyError(NotSavedError):
    """The database can be read, but not written."""

    code = "storage_read_only"


class RequestError(HiveError):
    """A request is refused with this HTTP status, and `detail` is the body's explanation."""

    def __init__(self, status: int, detail: object, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.headers = headers or {}


def coded(status: int, code: str, message: str, **fields: object) -> RequestError:
    """A refusal that a program can act on."""
    headers = {"Retry-After": "1"} if status == 503 else None
    return RequestError(status, {"error": code, "message": message, **fields}, headers)
