"""Tells a value that could be a real secret from a placeholder, a reference or a piece of code."""

from bhived.guard._scan import regex

# A value made of these words alone describes a secret, or is a default that every manual prints.
_STOCK_WORDS = (
    "a|an|the|my|our|some|any|new|old|current|other|no|not|real|actual|valid|invalid|wrong|correct|bad|good"
    "|strong|secure|long|random|very|top|plain|raw|text|hashed|hash|encrypted|encoded|same|goes|here|me|this|it"
    "|password|passwd|passphrase|pass|pwd|pw|secret|token|key|api|access|auth|bearer|basic|digest|oauth|jwt"
    "|credentials?|client|user|name|login|db|database|app|value|id|private|refresh|session|proxy|env|file"
    "|test|testing|dev|development|local|demo|sample|fake|mock|default|foo|bar|baz|abc|xyz|todo|tbd|change"
    "|postgres|postgresql|mysql|redis|mongo|root|admin|guest|minio|tiger|ollama|anonymous|empty|blank"
    "|none|null|nil|undefined|true|false|yes|on|off|set|unset|required|optional|missing|hidden|masked|filtered"
    "|removed|omitted|omit|include|origin|enabled|disabled|expired|incorrect|unknown|prompt|stdin|ask|auto"
    "|str|string|bytes|int|integer|number|bool|boolean|object|varchar|char|field|input|sensitive|from|in"
)
_STOCK_VALUE = rf"(?i)(?:(?:{_STOCK_WORDS})[ _.:/-]?){{1,5}}[.!?]?"
_SAMPLE_MARK = (
    r"EXAMPLE|[Ee]xample|x{5}|X{5}|(?<![A-Za-z0-9])(?:your|YOUR|Your)"
    r"|(?i:placeholder|redacted|change[_-]?(?:me|it|this)|replace[_-]?(?:me|with|this)|dummy[_-]|insert[_-])"
)
_REFERENCE = (
    r"^\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d|env:\w+)(?:$|[./:\[-])|\$[{(]|\{\{|#\{|<%|%\(\w+\)s"
    r"|\{[\w.\[\]'\"()]*\}|^%\w*%$|^%[sdrv]$|^[<\[].*[>\]]$|^<[A-Za-z_-]+$|<secret>|^__\w+__$|^@\w+@$"
    r"|^:[a-z_]+$|^(?:env|file|vault|op|arn|secretsmanager|ssm):|^ENC[(\[]|^![A-Za-z]+$"
)
_BLANKED = r"\*{3}|\.{3}|^[xX*#._?0\s-]*$|(?<![A-Za-z0-9])(?:xxx|XXX)"
_LOCATION = (
    r"^(?:[a-z+]+://|~/|\.\.?/|[A-Za-z]:\\|/[a-z._-]+(?:/|$))|\.(?:pem|key|json|txt|ya?ml|p12|env|crt)$"
)
_VARIABLE_NAME = r"^(?:[A-Z][A-Z0-9]*_)+[A-Z]+$|(?i:^[a-z_.-]*[_.-](?:password|pass|pwd|secret|token|key)$)"
_NOT_A_SECRET = f"{_SAMPLE_MARK}|{_REFERENCE}|{_BLANKED}|{_LOCATION}|{_VARIABLE_NAME}"

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_WORD = r"(?:[a-z]{1,15}|[A-Z]{1,15}|(?:[A-Z][a-z]{2,15}){1,5})\d{0,3}|v?\d{1,4}[a-z]?"
_SENTENCE_WORD = r"(?i)\b(?:an?|the|is|are|was|be|to|of|for|or|and|in|not|must|enter|password|passphrase|secret|required)\b"


def is_placeholder(value: str) -> bool:
    return bool(regex(_STOCK_VALUE).fullmatch(value) or regex(_NOT_A_SECRET).search(value))


def is_sample_token(body: str) -> bool:
    """Whether what follows a provider's prefix is a sample from a manual, or just a long name."""
    return bool(regex(rf"{_SAMPLE_MARK}|^[0_-]+$").search(body)) or _is_made_of_words(body)


def is_password(value: str) -> bool:
    """Whether a person might have chosen the value as a password."""
    if len(value) < 4 or is_placeholder(value):
        return False
    if " " in value:
        return value.count(" ") >= 2 and not regex(_SENTENCE_WORD).search(value)
    return bool(regex(r"\w").search(value))


def is_strong_password(value: str) -> bool:
    """Whether the value is a password that cannot be mistaken for the next word of a sentence."""
    is_term = regex(r"(?i)(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|scram|pkcs|rfc|v)[a-z_-]{0,5}\d").match
    return (
        len(value) >= 6
        and bool(regex(r"[A-Za-z][-_.]?\d|\d[A-Za-z]{3}|[A-Za-z][@$!#%^&*]+\w").search(value))
        and not is_term(value)
        and is_password(value)
    )


def is_token(value: str) -> bool:
    """Whether a service might have issued the value."""
    return len(value) >= 8 and " " not in value and (is_random(value) or _has_long_mix(value))


def is_random(value: str) -> bool:
    """Whether the value is long, and switches between capitals, small letters and digits as no name does."""
    if len(value) < 16 or not regex(r"[^\s\\]+").fullmatch(value) or is_placeholder(value):
        return False
    pieces = regex(_PIECE).findall(value)
    if not pieces or _is_made_of_words(value):
        return False
    letters_and_digits = sum(map(len, pieces))
    return letters_and_digits >= 12 and (
        letters_and_digits < 3.5 * len(pieces) or len(max(pieces, key=len)) > 15
    )


def is_code(value: str) -> bool:
    """Whether an unquoted value reads as an attribute, a call, a subscript or a type."""
    name = r"[A-Za-z_]{2,}+(?:\d{1,3}[A-Za-z_]*+)?"
    attribute = rf"[$@&*]?[A-Za-z_$][\w$]*+(?:(?:[?!]?\.|::|->){name})+!?$"
    call = r"[$@&*]?(?:[A-Za-z_$][\w$]*+(?:\??\.|::|->))*+(?:[A-Za-z_][a-z_]++\w*+|[A-Z_]{3,}+|[a-z]\d*[a-z]*)!?[(\[<]"
    return bool(regex(rf"{attribute}|{call}|[(\[{{<=>|]|[*&:@][a-z_-]+$").match(value)) and not (
        is_random(value) and not regex(r"[A-Za-z_][a-z_]{3}").match(value)
    )


def _has_long_mix(value: str) -> bool:
    return is_strong_password(value) and not _is_made_of_words(value)


def _is_made_of_words(value: str) -> bool:
    words = regex(r"[-_./:]+").split(value)
    return (
        len(words) > 1
        and not value.replace("-", "").isdigit()
        and all(regex(_WORD).fullmatch(word) for word in words if word)
    )
