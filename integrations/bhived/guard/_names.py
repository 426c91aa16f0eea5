"""What a name such as DB_PASSWORD or apiKey says about the value that it is given."""

from collections.abc import Callable
from functools import lru_cache

from bhived.guard._scan import pieces, regex
from bhived.guard._values import (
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
TELLING_STEMS = ("pass", "pw", "psk", "secret", "token", "key", "cred", "_pat")
STEMS = (*TELLING_STEMS, "auth", "sess", ".sid", "salt")

# The patterns below see a name as lower-case words, each after an underscore: dbPassword is _db_password.
_HARMLESS = (
    r"_(?:public|pub|publishable|site|primary|foreign|sort|partition|cache|idempotency|object|row|host|gpg"
    r"|recv|routing|dedup|lookup|s_3|kms|socket|page|next|continuation|sync|cancellation)_?(?:key|token)$"
    r"|_(?:first|second|multi|render|single|one|two|high|low|band|tests?)_pass$"
    r"|_(?:no|ask|use|has|is|show|hide|forgot|reset|change|existing)_(?:password|secret)$"
    r"|(?<!_sess)(?<!_session)_ids?$"
    r"|_(?:name|hash|hasher|digest|arn|url|uri|path|file|dir|ref|version|address|field|label|type|class"
    r"|algorithm|method|encryption|policy|regex|pattern|chars|prompt|message|error|env|var|sha_\d+)s?$"
)
_VARIANT = r"(?:_(?:\d+|prod|production|staging|dev|test|live|old|new|value|base|b|confirm|confirmation))*$"
_KEY_PURPOSE = "api|access|private|auth|app|account|master|admin|signing|encryption|license|subscription"

# The first match wins. The vaguer the name, the more the value has to look like a secret.
_NAMES: tuple[tuple[str, Meaning], ...] = (
    (
        rf"(?:pass_?(?:wor[dt]|wd|phrase|code)|pwd|_psk|(?:_|require|ssh|store|key|db)pass|(?:_|root|bind)pw){_VARIANT}",
        ("password", is_password),
    ),
    (rf"secret(?:_?(?:access_)?key)?{_VARIANT}", ("secret", is_signing_secret)),
    (rf"(?:{_KEY_PURPOSE})_?keys?{_VARIANT}", ("API key", is_token)),
    (rf"(?:(?<!tik)token|_pat|credentials?|_creds|_auth|authorization){_VARIANT}", ("token", is_token)),
    (r"(?:session|sess_?id|session_?id|_connect_sid)$", ("session cookie", is_random_but_no_uuid)),
    (r"^_key$", ("key", is_random_but_no_uuid)),
    (rf"_(?:key|salt|key_data){_VARIANT}", ("key", is_random)),
    (r"_password_", ("password", is_strong_password)),
    (r"_(?:secret|token|api_key)_", ("secret", is_random)),
)


@lru_cache(maxsize=512)
def meaning_of(name: str) -> Meaning | None:
    words = "_" + "_".join(pieces(name)).lower()
    if regex(_HARMLESS).search(words):
        return None
    return next((meaning for pattern, meaning in _NAMES if regex(pattern).search(words)), None)


@lru_cache(maxsize=2048)
def kind_told_by(name: str) -> str | None:
    """The kind of credential that a name announces even from a few words away. It may be a plural."""
    lowered = name.lower()
    if lowered in ("pass", "passes") or lowered.endswith("auth") or not any(map(lowered.__contains__, TELLING_STEMS)):
        return None
    meaning = meaning_of(name) or meaning_of(name[:-1] if lowered.endswith("s") else "")
    return meaning[0] if meaning and meaning[0] in ("password", "secret", "API key", "token") else None
