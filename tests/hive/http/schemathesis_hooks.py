"""The one rule that a schema cannot state: an idempotency key belongs to one body.

The fuzzer would send one key with many bodies and count the required 422 as a fault. So each body gets a key
of its own. Invalid requests go out as they are, equal requests are still replayed, and no check is relaxed.
"""

import hashlib

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    key = (case.headers or {}).get("Idempotency-Key")
    if key and case.meta.generation.mode.is_positive:
        case.headers["Idempotency-Key"] = hashlib.sha256(ascii((key, case.body)).encode()).hexdigest()[: len(key)]
