"""What can go wrong, in words that can be shown as they are."""


class HiveError(Exception):
    """The hive could not do what was asked. The message says why and holds no password."""


class StorageError(HiveError):
    """The database failed."""


class StorageFullError(StorageError):
    """The disk is full. The transaction was rolled back."""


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
