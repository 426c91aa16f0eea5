"""Credentials that their surroundings give away: URLs, headers, key files and commands."""

from bhived.guard._scan import Span, regex
from bhived.guard._values import is_password, is_random, is_sample_token, is_strong_password, is_token


def _is_real(value: str) -> bool:
    return not is_sample_token(value)


def _is_key_body(body: str) -> bool:
    return any(map(is_random, regex(r"[A-Za-z0-9+]{16,}").findall(body, 0, 400))) or (
        bool(regex(r"[A-Za-z0-9+/]{40}").search(body)) and not regex("(?i)x{10}").search(body)
    )


_QUOTE = r"""\\*+["']"""
# A shell argument. As everywhere in this table, the last group that matched is the secret.
_ARGUMENT = rf"""(?:{_QUOTE}([^"'\n]{{1,200}}?){_QUOTE}|((?!-)[^\s"'`\\]+))"""
_SAME_COMMAND = r"\b(?:[^\n|;]|(?<=\\)\n|(?<=\\\r)\n){0,300}?\s"
_USER_AND_PASSWORD = (
    rf"""(?:{_QUOTE}[^\s:"']{{0,100}}:([^"'\n]{{1,200}}?){_QUOTE}|[^\s:"']{{0,100}}:([^\s"'`\\]+))"""
)
_STRING = rf"""{_QUOTE}([^"'\n]{{1,200}}?){_QUOTE}"""

# Lines of a key may be indented, quoted, escaped or joined with spaces. A short line counts only before
# the END line or the end of the text, so that the prose after a cut-off key stays.
_KEY_GAP = r"""(?:[\s"'\\,>#]|\+\s){0,80}+"""
_KEY_BODY = (
    rf"(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\f]{{0,64}}{_KEY_GAP}){{0,4}}"
    rf"(?:[A-Za-z0-9+/=]{{16,}}+|{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+|\\/[A-Za-z0-9+/=]*+"
    rf"""|{_KEY_GAP}[A-Za-z0-9+/=]++(?=\\/|(?:\s*=\w{{4}})?{_KEY_GAP}-----?\ ?END|["']|\.\.\.|\s{{0,9}}$))++"""
)

# The kind, lower-case literals of which one must be in the text, a pattern, and a check of the secret.
CONTEXTS = (
    (
        "private key",
        ("private key",),
        rf"PRIVATE KEY(?: BLOCK)? ?-----?{_KEY_GAP}({_KEY_BODY})",
        _is_key_body,
    ),
    (
        "private key",
        ("private key",),
        rf"(?<![\w+/=])((?:[A-Za-z0-9+/=]{{40,80}}+{_KEY_GAP})++(?:[A-Za-z0-9+/=]{{1,40}}+{_KEY_GAP})?)"
        r"(?:(?=-----END [A-Z ]{0,20}PRIVATE KEY)|())",
        _is_key_body,
    ),
    ("private key", ("private-lines",), rf"Private-Lines: \d+\s+({_KEY_BODY})", _is_key_body),
    (
        "private key",
        ("ls0tls1crudjti",),
        r"(LS0tLS1CRUdJTi(?:B[A-Za-z0-9]{0,16}?(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF))[\w+/=]{30,})",
        _is_real,
    ),
    (
        "password in a URL",
        ("@",),
        r"""://[^\s:/"'<>]{0,100}+:(?!\d{1,5}[/?#,])((?:[^\s"'`@:]|:(?!//)){1,2000}+(?:@[^\s"'`@/,]{0,100}+(?=@))*)@""",
        is_password,
    ),
    ("token in a URL", ("@",), r"://([\w.~%-]{20,}+)(?::(?:x-oauth-basic)?)?@", is_random),
    ("password in a connection string", ("@tcp(",), r":([^\s:]{1,100})@tcp\(", is_password),
    (
        "password in a connection string",
        ("jdbc:oracle", "sqlplus"),
        r"(?:jdbc:oracle:\w{1,9}:|sqlplus )\w{1,60}/([^\s@]{1,100})@",
        is_password,
    ),
    (
        "signed URL",
        ("sig=", "signature="),
        r"(?i)(?:[?&;]|\\u0026)(?:x-amz-|x-goog-|oauth_)?sig(?:nature)?=([\w%+/=~-]{16,})",
        is_token,
    ),
    (
        "webhook URL",
        ("hooks.", "webhook"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|\.office\.com/webhook(?:b2)?|hooks\.zapier\.com/hooks/catch)/([\w@/-]{12,})",
        _is_real,
    ),
    (
        "authorization header",
        ("authorization",),
        r"""(?i)authorization[\\"'\]]{0,5}\s{0,9}[:=, ]>?[\s\\"'\[]{0,9}(?:b['"])?"""
        r"(?:(?:bearer|basic|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm|splunk) +)([\w.~+/:|-]+=*)",
        lambda value: is_token(value) or (len(value) >= 8 and value.endswith("=")),
    ),
    ("bearer token", ("bearer",), r"(?i)bearer(?: +|%20)([\w.~+/|-]{16,}=*)", is_random),
    (
        "password in a command",
        ("curl",),
        rf"curl{_SAME_COMMAND}(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_USER_AND_PASSWORD}",
        is_password,
    ),
    (
        "token in a command",
        ("curl",),
        rf"""curl{_SAME_COMMAND}(?:-u ?|--user[ =])["']?([\w-]{{20,}}+):""",
        is_random,
    ),
    (
        "password in a command",
        ("mysql", "mariadb"),
        rf"(?:mysql|mariadb)\w{{0,6}}{_SAME_COMMAND}-p{_ARGUMENT}",
        is_password,
    ),
    (
        "password in a command",
        (" -p",),
        rf"(?:sshpass(?= -p)|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)|twine upload){_SAME_COMMAND}-p ?{_ARGUMENT}",
        is_password,
    ),
    ("password in a command", ("redis-cli",), rf"redis-cli{_SAME_COMMAND}-a {_ARGUMENT}", is_password),
    ("password in a command", ("sqlcmd",), rf"sqlcmd{_SAME_COMMAND}-P ?{_ARGUMENT}", is_password),
    ("password in a command", ("openssl",), rf" pass:{_ARGUMENT}", is_password),
    ("password in SQL", ("identified ",), rf"(?i)identified (?:with \w{{1,40}} )?by {_STRING}", is_password),
    (
        "password in a .netrc file",
        ("machine ",),
        r"\blogin\s{1,20}\S{1,100}\s{1,20}password\s{1,20}(\S+)",
        is_password,
    ),
    (
        "password",
        ("auth", "login(", "credential"),
        rf"""(?:[Aa]uth(?:["']?[:=] ?| = )?|login|Credentials?)\([^\n,()]{{1,100}}, ?{_STRING}\)""",
        is_password,
    ),
    ("password in a .pgpass file", (":5432:",), r":5432:[\w*-]{1,63}:[\w*-]{1,63}:(\S+)", is_strong_password),
)


def find_in_contexts(text: str, lowered: str) -> list[Span]:
    spans = []
    for kind, hints, pattern, is_secret in CONTEXTS:
        for hint in hints:
            if hint in lowered:
                for match in regex(pattern).finditer(text):
                    secret = match.lastindex or 0
                    if is_secret(match[secret][:400]):
                        spans.append((*match.span(secret), kind))
                break
    return spans
