"""Secret-looking values given to secret-looking names, in any syntax: shell, JSON, YAML, XML, code, prose."""

import re
from collections.abc import Callable

from bhived.guard._scan import ALPHANUMERIC, Span, before, regex, run_start
from bhived.guard._values import is_code, is_password, is_random, is_strong_password, is_token

_STEMS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "sess", "sid", "cookie", "_pat", "salt")

# What a name, written as lower-case words joined by "_", says about its value. The first match wins.
_VARIANT = (
    r"(?:_(?:\d+|prod|production|staging|dev|test|live|old|new|value|base|b|plain|confirm|confirmation))*$"
)
_NAMES: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    (
        "",
        r"(?:public|pub|publishable|site|primary|foreign|sort|partition|cache|idempotency|object|row|host|gpg"
        r"|routing|dedup|lookup|s_3|kms|socket|page|next|continuation|sync|cancellation|by|com|sur)_?(?:key|token|pass)$"
        r"|^(?:old_?)?pwd$(?#shell)(?!)|(?:first|second|multi|render|single|one|two|high|low|band|tests?)_pass$",
        lambda _: False,
    ),
    (
        "password",
        rf"(?:pass_?(?:word|wd|phrase|code)|pwd|(?:^|_|require|ssh|store|key|db)pass|(?:^|_|root|bind)pw){_VARIANT}",
        is_password,
    ),
    (
        "secret",
        rf"secret(?:_?(?:access_)?key)?{_VARIANT}",
        lambda value: (
            len(value) >= 8
            and is_password(value)
            and not regex(r"[a-z]+(?:-[a-z]+)?").fullmatch(value)
            or is_token(value)
        ),
    ),
    (
        "API key",
        rf"(?:api|access|private|auth|app|account|master|admin|signing|encryption|license|subscription)_?key{_VARIANT}",
        is_token,
    ),
    ("token", rf"(?:token|_pat|credentials?|(?:^|_)auth|authorization){_VARIANT}", is_token),
    ("session cookie", r"(?:session|sess_?id|session_?id|(?:^|_)sid|cookie)$", is_random),
    ("key", rf"(?:_key|_salt|key_data){_VARIANT}|^key$", is_random),
    (
        "secret",
        r"(?:^|_)(?:password|secret|token|api_key)s?_(?!.*(?:id|ids|name|hash|digest|arn|url|uri|path|file|ref|version|address|sha_\d+)$)",
        is_random,
    ),
)

_QUOTE = r"""\\{0,4}+["'`]"""
_AFTER_STEM = (
    r"[\w.-]{0,40}+(?P<name_end>)(?:"
    # <add key="Password" value="..."/>, and the name and value pairs of Kubernetes and ECS
    rf"(?P<pair>(?:{_QUOTE})?,?\s{{1,40}}(?:{_QUOTE})?value(?:{_QUOTE})? ?[:=])"
    # name = value, with or without quotes, brackets and a type
    rf"|(?:{_QUOTE}\]?|\]|\*\*)?[ \t]{{0,40}}(?P<sign>(?:: ?[\w\[\]|&. ]{{1,30}} )?=>?(?!=)|:=|:(?!:))(?:\*\* )?"
    r"|(?P<tag>>)(?:<!\[cdata\[)?"
    # getenv("PASSWORD", "..."), setPassword("...") and SQL's PASSWORD '...'
    rf"|(?P<argument>(?:{_QUOTE}, ?|\(| )(?={_QUOTE}))"
    r"|(?P<prose> (?:is|was|to):? |[ \t\f])"
    r")[ \t]{0,40}+"
)
# An unquoted value ends where the next field of a query string or a connection string starts.
_VALUE = (
    r"""(?:[bru]|\w{1,12}\()?(?P<quote>\\*+["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\r]))*+)"""
    r"""|(?P<bare>(?:(?![&;,](?:amp;)?[A-Za-z_][\w -]{0,30}=[^=\s]|</|\]\]>|\\+["'u]|["'`](?!\w))\S)++)"""
)
# Enough of a value to judge it. Reading all of every rejected value would take quadratic time.
_SAMPLE_LENGTH = 128


def find_assignments(text: str, lowered: str) -> list[Span]:
    spans = []
    for stem in _STEMS:
        position = lowered.find(stem)
        while position >= 0:
            resume = position + len(stem)
            link = regex(_AFTER_STEM).match(lowered, resume)
            if link and (span := _secret_after(text, link)):
                spans.append(span)
                resume = span[1]
            position = lowered.find(stem, resume)
    return spans


def _secret_after(text: str, link: re.Match[str]) -> Span | None:
    sample = regex(_VALUE).match(text, link.end(), link.end() + _SAMPLE_LENGTH)
    if not sample:
        return None
    start, end = _value_span(sample)
    value = text[start:end]
    name_end = link.start("name_end")
    name_start = run_start(text, name_end, ALPHANUMERIC + "_-.")
    name = text[name_start:name_end]
    is_bare = sample["bare"] is not None
    if link["prose"] and not name.startswith("-") and not is_strong_password(value):
        return None
    words = "_".join(regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(name)).lower()
    for kind, pattern, is_secret in _NAMES:
        if regex(pattern).search(words):
            break
    else:
        return None
    if not is_secret(value.strip()):
        return None
    if link["argument"] and not (is_strong_password(value) or name == "PASSWORD"):
        return None
    if link["tag"] and not text.startswith(("</", "]]>"), end) and sample.end() < sample.endpos:
        return None
    if (
        is_bare
        and not link["tag"]
        and not _is_literal(value, name, link[0], before(text, name_start), text[end : end + 3])
    ):
        return None
    return *_value_span(regex(_VALUE).match(text, link.end()) or sample), kind


def _value_span(value: re.Match[str]) -> tuple[int, int]:
    if value["quote"]:
        return value.span("quoted")
    return value.start(), value.start() + len(value[0].rstrip(".,;:)]}\\"))


def _is_literal(value: str, name: str, link: str, preceding: str, following: str) -> bool:
    """Whether an unquoted value is the secret itself, and not a variable, a type or the start of a sentence."""
    if is_code(value) or value.startswith("-"):
        return False
    if not regex(r"[A-Za-z_-]+").fullmatch(value) or is_random(value):
        return True
    if following.startswith((",", ")")) or "_" in value:
        return False
    if name.startswith("--") or (
        link.endswith("=") and (name.isupper() or preceding.endswith((";", "&", "?")))
    ):
        return True
    return (
        " =" not in link
        and not following.strip("\f\r\n")[:1]
        or following.startswith(("\n", "\r", "\f"))
        and " =" not in link
    )
