"""Tells a value that could be a real secret from a placeholder, a reference or a piece of code."""

from bhived.guard._scan import pieces, regex

# A value made of these words alone describes a secret, or is a default that every manual prints.
_STOCK_WORDS = (
    "a|an|the|my|our|some|any|new|old|current|other|no|not|real|actual|valid|invalid|wrong|correct|bad|good"
    "|strong|secure|long|random|very|top|plain|raw|text|hashed|hash|encrypted|encoded|same|goes|here|me|this"
    "|password|passwd|passphrase|pass|pwd|pw|secret|token|key|api|access|auth|bearer|basic|digest|oauth|jwt"
    "|credentials?|client|user|name|login|db|database|app|value|id|private|refresh|session|proxy|env|file"
    "|test|testing|dev|local|demo|sample|fake|dummy|mock|temp|default|foo|bar|baz|abc|xyz|todo|tbd|change"
    "|postgres|postgresql|mysql|redis|mongo|root|admin|guest|minio|tiger|anonymous|empty|blank|email|confirm"
    "|none|null|nil|undefined|true|false|yes|on|off|set|unset|required|optional|missing|hidden|masked"
    "|filtered|removed|omitted|enabled|disabled|expired|incorrect|unknown|prompt|stdin|ask|auto|reset|error"
    "|str|string|bytes|int|integer|number|bool|boolean|object|varchar|char|field|input|sensitive|from|in"
    "|option|flag|argument|parameter|instead|with|when|will|needed|provided|supplied|given|entered"
    "|bcrypt|scrypt|argon2|argon2id|pbkdf2|sha256|sha512|rsa|ed25519"
)
_STOCK_VALUE = rf"(?:(?:{_STOCK_WORDS})[ _.:/-]?){{1,5}}"

_SAMPLE_MARK = (
    r"(?=[CcDdEeIiPpRrXxYy])(?:EXAMPLE|[Ee]xample|x{5}|X{5}|(?<![A-Za-z0-9])(?:your|YOUR|Your)"
    r"|(?i:placeholder|redacted|change[_-]?(?:me|it|this)|replace[_-]?(?:me|with|this)|dummy[_-]|insert[_-]))"
)
# Most signs of a placeholder stand at its start, and trying those nowhere else is several times quicker.
_STARTS_LIKE_A_PLACEHOLDER = (
    r"\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[./:\[-])|\$?\{\{|\$[{(]|%\w*%$"  # $NAME, templates
    r"|\{[\w.\[\]'\"()]*\}|[<\[].*[>\]]$|<[A-Za-z_-]+$|__\w+__$|:[a-z_]+$|[xX*#._?0\s-]*$|xxx|XXX"  # blanks
    r"|(?:env|file|vault|arn|secretsmanager|ssm):|ENC[(\[]|![A-Za-z]+$|id="  # secret stores
    r"|[a-z+]+://|~/|\.\.?/|[A-Z]:[\\/]|unix:|/[A-Z]?[a-z._-]+\d{0,2}(?:/|$)"  # locations
    r"|(?:[\d.]{7,15}:)?(?:\d{2,5}:)?\d{2,5}(?::\d{2,5}|/tcp|/udp)$"  # a published port
    r"|(?:[A-Z][A-Z0-9]*+_)+[A-Z]+$|(?i:[a-z_.-]*[_.-](?:password|pass|pwd|secret|token|key)$)"  # a variable's name
    r"|(?:required|nullable|sometimes)\||\d\d?-\d{1,3}$|\d{4}-\d\d-\d\dT"  # a rule or a date
)
_HOLDS_A_PLACEHOLDER = (
    r"\$\{\w+(?:$|[}:.\[])|\$\([\w<]+(?:$|[ )])|#\{\w|<%=|%\(\w+\)s|\{[a-z_.]{4,}\}"  # templates
    r"|\*\*\*|\.\.\.|_xxx+$|-xxx+$|\.(?:pem|key|json|txt|ya?ml|p12|env|png|csv|sock)$"  # struck out, or a file
)

_WORD = r"(?:[a-z]{1,15}|[A-Z]{1,15}|(?:[A-Z][a-z]{2,15}){1,5})\d{0,3}|v?\d{1,4}[a-z]?"
_SENTENCE = (
    r"(?i)\b(?:an?|the|is|are|was|be|to|of|for|or|and|in|not|must|passwords?|secret|char(?:acter)?s)\b"
    r"|[.:]$|^\W"
)
_TECHNICAL_TERM = r"(?i)(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|scram|pkcs|rfc|v)[a-z_-]{0,5}\d"

_RANDOM_BUT_NO_SECRET = (
    r"^//|\.[a-z]{2,}/|\.[a-z]{2,4}$"  # a link or a file
    r"|^0x[\dA-Fa-f]{8,40}$|^\$\w{1,8}\$|PBKDF2|SHA(?:256|384|512)"  # an address or a hash
    r"|^(?:req|msg|resp|call|toolu|chatcmpl|evt|cus|i|ami|vpc|subnet|sg|vol)[_-]"  # an id that says what it is of
)

_ATTRIBUTE = r"[$@&*]?[A-Za-z_$][\w$]*+(?:(?:[?!]?\.|::|->)[A-Za-z_](?!\d)\w*+)+!?$"
_CALL = (
    r"[$@&*]?(?:[A-Za-z_$][\w$]*+(?:\??\.|::|->))*"
    r"(?:_*+(?:[a-z]++|[A-Z][a-z]{2,}+|[A-Z]{2,}+)\d*+)+!?[(\[<]"
)
_EXPRESSION = rf"(?!.+[@#%^&~;])(?:{_ATTRIBUTE}|{_CALL}|[(\[{{<=>|])|[*&:@][a-z_-]+$"


def is_stock(value: str) -> bool:
    return bool(regex(_STOCK_VALUE).fullmatch(value.lower()))


def is_placeholder(value: str) -> bool:
    is_marked = regex(_STARTS_LIKE_A_PLACEHOLDER).match(value) or regex(_HOLDS_A_PLACEHOLDER).search(value)
    return bool(is_marked or regex(_SAMPLE_MARK).search(value)) or is_stock(value)


def is_sample_token(body: str) -> bool:
    """Whether what follows a provider's prefix is a sample from a manual, or just a long name."""
    return bool(regex(rf"{_SAMPLE_MARK}|^[0_-]+$").search(body)) or _is_made_of_words(body)


def is_password(value: str) -> bool:
    """Whether a person might have chosen the value as a password."""
    if len(value) < 4 or not any(map(str.isalnum, value)) or is_placeholder(value):
        return False
    if " " in value:
        is_phrase = value.count(" ") >= 2 or _mixes_characters(value)
        return is_phrase and not regex(_SENTENCE).search(value)
    return True


def is_strong_password(value: str) -> bool:
    """Whether the value is a password that cannot be mistaken for the next word of a sentence."""
    return (
        len(value) >= 6 and _mixes_characters(value) and not regex(_TECHNICAL_TERM).match(value) and is_password(value)
    )


def is_signing_secret(value: str) -> bool:
    """Like a password, but `secret: app-tls` names a secret that is kept elsewhere."""
    is_resource_name = regex(r"[a-z]+(?:[-_/][a-z0-9]{1,12}){1,2}").fullmatch(value)
    return len(value) >= 8 and is_password(value) and (not is_resource_name or is_random(value))


def is_token(value: str) -> bool:
    """Whether a service might have issued the value."""
    return is_random(value) or (
        len(value) >= 8
        and _has_token_characters(value)
        and is_strong_password(value)
        and not _is_made_of_words(value)
        and not is_stock(value.rstrip("0123456789"))
    )


def is_random(value: str) -> bool:
    """Whether the value is long, and mixes capitals, small letters and digits as no name does."""
    if len(value) < 16 or not _has_token_characters(value) or _is_made_of_words(value):
        return False
    parts = pieces(value)
    size = sum(map(len, parts))
    is_choppy = size < 3.5 * len(parts) or sum(map(str.isdigit, parts)) >= 3
    return size >= 12 and (is_choppy or max(map(len, parts)) > 15) and not is_placeholder(value)


def is_random_but_no_uuid(value: str) -> bool:
    """For names that are given an identifier as often as a secret."""
    return is_random(value) and not is_uuid(value)


def is_uuid(value: str) -> bool:
    return len(value) == 36 and bool(regex(r"\w{8}(?:-\w{4}){3}-\w{12}").fullmatch(value))


def is_pinned_commit(value: str, preceding: str) -> bool:
    """As in `actions/create-token@3f2a...`, or "pin create-token to 3f2a" in prose."""
    is_commit = regex(r"(?:.*@)?[\da-f]{40}").fullmatch(value)
    return bool(is_commit and ("@" in value or regex(r"(?i)\bpin(?:ned|ning|s)?\b").search(preceding[-80:])))


def is_generated(value: str) -> bool:
    """Stricter than `is_random`, which also takes a pod's name, a long identifier or a link for a secret."""
    if len(value) < 12 or regex(_RANDOM_BUT_NO_SECRET).search(value):
        return False
    parts = pieces(value[:128])
    if regex("[a-z]").search(value) and regex("[A-Z]").search(value):
        words = sum(map(len, regex(r"[A-Z]?[a-z]{3,}").findall(value[:128])))
        size = sum(map(len, parts))
        is_choppy = size < 3.5 * len(parts) and words < (0.85 if len(value) >= 16 else 0.5) * size
        return is_choppy and _has_few_breaks(value) and not _is_made_of_words(value) and not is_placeholder(value[:128])
    has_long_run = regex(r"[A-Za-z\d]{16}").search(value) and regex(r"\d[A-Za-z]|[A-Za-z]\d").search(value)
    return bool(has_long_run or is_uuid(value)) and is_random(value[:128])


def _has_few_breaks(value: str) -> bool:
    """Random text has a long stretch without the punctuation that joins the parts of a name, a path or a time."""
    return bool(regex(r"[^-_./]{10}").search(value))


def is_chosen_password(value: str, is_quoted: bool) -> bool:
    """Whether a short value is a password even away from its name, as `Summer2024!` is and `Base64Url` is not."""
    if not regex(r"(?=[^/.]*$)(?=.*[a-z])(?=.*[A-Z]).*\d").match(value):
        return False
    stands_out = regex(r"[A-Za-z\d][!@#$%^&*]").search(value) or (is_quoted and regex(r"\d\d$|\d\D+\d").search(value))
    return bool(stands_out) and is_strong_password(value)


def is_code(value: str) -> bool:
    """Whether an unquoted value reads as an attribute, a call, a subscript or a type."""
    return bool(regex(_EXPRESSION).match(value)) and not any(map(is_random, regex(r"\w{16,}").findall(value)))


def _mixes_characters(value: str) -> bool:
    return bool(regex(r"[A-Za-z][-_.]?\d|\d[A-Za-z]{3}|[A-Za-z][@$!#%^&*]+\w").search(value))


def _has_token_characters(value: str) -> bool:
    return bool(regex(r"[\w.~+/=:|%$!@#*^&-]+").fullmatch(value))


def _is_made_of_words(value: str) -> bool:
    words = regex(r"[-_./:]+").split(value)
    return len(words) > 1 and all(regex(_WORD).fullmatch(word) for word in words if word)
