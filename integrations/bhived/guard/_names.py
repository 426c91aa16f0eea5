"""What a name such as DB_PASSWORD or apiKey says about the value that it is given."""

from collections.abc import Callable
from functools import lru_cache

from bhived.guard._scan import pieces, regex
from bhived.guard._values import (
    is_generated,
    is_password,
    is_random,
    is_random_but_no_uuid,
    is_signing_secret,
    is_strong_password,
    is_token,
)

# The kind of credential, and the check that its value must pass.
Meaning = tuple[str, Callable[[str], bool]]

# Every secret-looking name holds one of these stems. The vaguer ones count only right beside a value.
_TELLING_STEMS = ("pass", "pw", "psk", "secret", "token", "key", "cred", "_pat", "auth", "kennwort", "senha")
STEMS = (*_TELLING_STEMS, "sess", ".sid", "salt")

# The patterns below see a name as lower-case words, each after an underscore: dbPassword is _db_password.
_OPEN_KINDS_OF_KEY = "public|publishable|foreign|sort|partition|cache|idempotency|page|continuation"
_HARMLESS = (
    rf"_(?:{_OPEN_KINDS_OF_KEY}|pub|site|object|row|host|gpg|recv|routing|dedup|lookup|s_3|kms|socket|next|sync"
    r"|cancellation)_?(?:key|token|key_token)$"
    r"|_(?:first|second|multi|render|single|one|two|high|low|band|tests?)_pass$"
    r"|(?<!_sess)(?<!_session)_ids?$"
    r"|_(?:name|hash|hasher|digest|arn|url|uri|path|file|dir|ref|version|address|field|label|type|class"
    r"|algorithm|method|encryption|policy|regex|pattern|chars|prompt|message|error|env|var|sha_\d+)s?$"
)
_VARIANT = r"(?:_(?:\d+|prod|production|staging|dev|test|live|old|new|value|base|b|confirm|confirmation))*$"
_KEY_PURPOSE = "api|access|private|auth|app|account|master|admin|signing|encryption|license|subscription|unseal"
_PASSWORD = (
    r"pass_?(?:wor[dt]|wd|phrase|code)|pwd|_psk|(?:_|require|ssh|store|key|db)pass|(?:_|root|bind)pw|masterauth"
    r"|_passe|kennwort|_senha"
)

# The first match wins. The vaguer the name, the more the value has to look like a secret.
_NAMES: tuple[tuple[str, Meaning], ...] = (
    (r"_(?:no|ask|use|has|is|show|hide|forgot|reset|change|existing)_(?:password|secret)$", ("secret", is_generated)),
    (rf"(?:{_PASSWORD}){_VARIANT}", ("password", is_password)),
    (rf"secret(?:_?(?:access_)?key)?{_VARIANT}", ("secret", is_signing_secret)),
    (rf"(?:{_KEY_PURPOSE})_?keys?{_VARIANT}", ("API key", is_token)),
    (rf"(?:(?<!tik)token|_pat|credentials?|_creds|_auth|authorization){_VARIANT}", ("token", is_token)),
    (r"(?:session|sess_?id|session_?id|_connect_sid)$", ("session cookie", is_random_but_no_uuid)),
    (r"^_key$|_primary_key$", ("key", is_random_but_no_uuid)),
    (rf"_(?:key|salt|key_data){_VARIANT}", ("key", is_random)),
    (r"_password_", ("password", is_strong_password)),
    (r"_(?:secret|token|api_key)_", ("secret", is_random)),
)


def may_hold_a_name(lowered: str) -> bool:
    return any(map(lowered.__contains__, _TELLING_STEMS))


@lru_cache(maxsize=512)
def meaning_of(name: str, word_before: str = "") -> Meaning | None:
    if name.lower() in ("key", "token") and regex(_OPEN_KINDS_OF_KEY).fullmatch(word_before.lower()):
        return None
    words = "_" + "_".join(pieces(name)).lower()
    if regex(_HARMLESS).search(words):
        return None
    return next((meaning for pattern, meaning in _NAMES if regex(pattern).search(words)), None)


@lru_cache(maxsize=2048)
def kind_told_by(name: str, word_before: str) -> str | None:
    """The kind of credential that a name announces even from a few words away. It may be a plural."""
    lowered = name.lower().rstrip("-")
    if lowered in ("pass", "passes") or not may_hold_a_name(lowered):
        return None
    if lowered in ("key", "keys"):  # Prose writes "API key" as two words.
        name = f"{word_before.lower()}_{lowered}"
    meaning = meaning_of(name, word_before) or (lowered.endswith("s") and meaning_of(name[:-1], word_before))
    if not meaning:
        return None
    # Maps have keys and modules are called auth. In capitals, as in MAPS_KEY, these name a setting.
    is_vague = meaning[0] in ("key", "session cookie") or regex(r"(?<!master)auth$").search(lowered)
    return meaning[0] if name.isupper() or not is_vague else None
