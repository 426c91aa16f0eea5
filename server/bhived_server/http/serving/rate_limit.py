"""How much one key may send."""

import math
import time

from bhived_server.errors import RequestError

CALLS_PER_SECOND = 2000
BYTES_PER_CALL = 1000
"""A larger body counts as that many calls, since it takes that much longer to read."""
BURST_SECONDS = 2


class RateLimit:
    """A token bucket for each key. Only the event loop's thread may use it."""

    def __init__(self, calls_per_second: int) -> None:
        self._rate = calls_per_second
        self._full_again_at: dict[str, float] = {}

    def charge(self, key_id: str, calls: float) -> None:
        """Raises 429 if the key's bucket is empty. A charge may overdraw it, so that no body is too large to pass."""
        now = time.monotonic()
        full_again_at = max(now, self._full_again_at.get(key_id, now))
        if (wait := full_again_at - now - BURST_SECONDS) > 0:
            limit = f"{self._rate:,} calls or {self._rate * BYTES_PER_CALL:,} bytes a second"
            raise RequestError(429, f"This key is over its limit of {limit}.", {"Retry-After": str(math.ceil(wait))})
        self._full_again_at[key_id] = full_again_at + calls / self._rate
