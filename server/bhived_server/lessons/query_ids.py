"""Query ids carry all that a later write needs, under a signature, so a search stores nothing.

One holds the time, two random bytes, tags of the best lessons found, and a signature that covers the team.
"""

import hmac
import secrets
import struct
import time
import zlib
from collections.abc import Sequence

from bhived_spec import LIMITS

REMEMBERED_LESSONS = 5

_HEAD = struct.Struct(">I2s")
_TAG = struct.Struct(">I")
_SIGNATURE_BYTES = 6


def id_tag(lesson_id: str) -> int:
    return zlib.crc32(lesson_id.encode())


def issue(secret: bytes, team: str, lesson_ids: Sequence[str]) -> str:
    tags = (_TAG.pack(id_tag(lesson_id)) for lesson_id in lesson_ids[:REMEMBERED_LESSONS])
    payload = _HEAD.pack(int(time.time()), secrets.token_bytes(2)) + b"".join(tags)
    return (payload + _sign(secret, team, payload)).hex()


def redeem(secret: bytes, team: str, query_id: str) -> list[int] | None:
    """The tags of what the search found. None if the id is unknown, expired or another team's."""
    try:
        signed = bytes.fromhex(query_id)
    except ValueError:
        return None
    payload, signature = signed[:-_SIGNATURE_BYTES], signed[-_SIGNATURE_BYTES:]
    if not hmac.compare_digest(signature, _sign(secret, team, payload)):
        return None
    issued_at, _ = _HEAD.unpack_from(payload)
    if time.time() - issued_at > LIMITS["query_id_hours"] * 3600:
        return None
    return [tag for (tag,) in _TAG.iter_unpack(payload[_HEAD.size :])]


def _sign(secret: bytes, team: str, payload: bytes) -> bytes:
    return hmac.digest(secret, team.encode() + b"\0" + payload, "sha256")[:_SIGNATURE_BYTES]
