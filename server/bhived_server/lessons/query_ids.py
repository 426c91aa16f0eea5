"""A query id is the time of the search and a few random bytes, signed for one team, so none need be stored."""

import hmac
import secrets
import struct
import time

from bhived_spec import LIMITS

_PAYLOAD = struct.Struct(">I6s")
_SIGNATURE_BYTES = 6


def issue(secret: bytes, team: str) -> str:
    payload = _PAYLOAD.pack(int(time.time()), secrets.token_bytes(6))
    return (payload + _sign(secret, team, payload)).hex()


def is_valid(secret: bytes, team: str, query_id: str) -> bool:
    """False if the id is unknown, expired or another team's."""
    try:
        signed = bytes.fromhex(query_id)
        payload, signature = signed[:-_SIGNATURE_BYTES], signed[-_SIGNATURE_BYTES:]
        issued_at, _ = _PAYLOAD.unpack(payload)
    except (ValueError, struct.error):
        return False
    is_fresh = bool(time.time() - issued_at <= LIMITS["query_id_hours"] * 3600)
    return is_fresh and hmac.compare_digest(signature, _sign(secret, team, payload))


def _sign(secret: bytes, team: str, payload: bytes) -> bytes:
    return hmac.digest(secret, team.encode() + b"\0" + payload, "sha256")[:_SIGNATURE_BYTES]
