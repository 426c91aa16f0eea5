"""Credentials that their surroundings give away: key files, URLs, headers and commands."""

import binascii
from collections.abc import Callable

from bhived.guard._scan import Span, regex
from bhived.guard._values import is_password, is_random, is_sample_token, is_token


def _is_real(value: str) -> bool:
    return not is_sample_token(value)


def _holds_random_text(value: str) -> bool:
    return any(map(is_random, regex(r"[\w+/%-]{16,64}").findall(value)))


def _is_basic_login(value: str) -> bool:
    try:
        user, _, password = binascii.a2b_base64(value + "==").decode().strip().partition(":")
    except ValueError:
        return is_token(value)
    return is_password(password) or is_token(user)


# Not the end of a folder's path, or the name that a container or a file is given.
_AS_A_COMMAND = r"(?:(?<![\w/-])|(?<=bin/)|(?<=\./))(?<!-name[ =])"


def _option(command: str, pattern: str) -> str:
    """A pattern for an option of a command. To stay linear, it stops where the command recurs."""
    arguments = rf"(?:(?!(?:{command})\b|&&)[^\n|;]|(?<=\\)\n|(?<=\\\r)\n){{0,2000}}?"
    return rf"{_AS_A_COMMAND}(?:{command})(?:\.exe)?(?![\w:/.-]){arguments}\s{pattern}"


_QUOTE = r"""\\{0,7}+["']"""
_STRING = rf"""{_QUOTE}([^"'\n]{{1,200}}?){_QUOTE}"""
_WORD = r"""([^\s"'`\\]+)"""
_ARGUMENT = rf"(?:{_STRING}|(?!-){_WORD})"
_LOGIN = rf"""(?:{_QUOTE}[^\s:"']{{0,99}}+:([^"'\n]{{1,200}}?){_QUOTE}|[^\s:"']{{0,99}}+:{_WORD})"""
_USER_AND_PASSWORD = rf"\([^\n,()]{{1,99}}, ?{_STRING}\)"
_TAKES_DASH_P = "sshpass(?= -p)|docker login|podman login|az login|oc login|registry login|mongo[a-z]{0,7}|twine"

_AUTHORIZATION = r"""(?i)authorization[\\"'\]]{0,5}\s{0,9}[:=, ]>?[\s\\"'\[]{0,9}(?:b['"])?"""
_SCHEME = "bearer|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm|splunk"
_COOKIES = r"""(?:[\w.-]{1,60}+=[^\s;"']{0,400}+; ?){0,30}"""
_LONG_COOKIE = r"[\w.%+/:|~-]{20,}+=*"
_NETRC = (
    r"(?:machine \S{1,99}|default)\s++"
    r"(?:login \S{1,99}\s++password (\S+)|password (\S{1,99})\s++login )"
)
_PGPASS = r":(?:\*|\d?[56]\d{3}):[A-Za-z_*][\w-]{0,62}+:[\w.@*-]{1,63}+:([^\s\"'`]+)"
# In small letters it has to follow an account, since errors also speak of a revision "identified by" its id.
_IDENTIFIED = r"""(?:IDENTIFIED|(?i:(?:["'`]|(?:user|to) \S{1,80}+)\s+identified))"""
# People leave @, / and # unescaped in a password, so only a port number rules one out.
_URL_PASSWORD = r"""(?!(?:\d{1,5}|port)[/?,])((?>(?:[^\s"`@:]|:(?!//))+)(?:@[^\s"'`@/,]{0,99}+(?=@))*)"""

# The lines of a key may be indented, quoted, escaped or joined with spaces. A short run counts only where
# a line ends, so that the prose after a cut-off key stays.
_BASE64 = "[A-Za-z0-9+/=]"
_GAP = r"""(?>(?:[\s"'\\,>#]|\+\s){0,80})"""
_KEY_HEADER = rf"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\f]{{0,64}}+{_GAP}"
_KEY_LINE = (
    rf"{_GAP}(?:{_BASE64}{{16,}}+(?![:_(])|(?<=\\)/{_BASE64}*+"
    rf"""|{_BASE64}++(?=$|[\r\n\f\\"']|\.\.\.|(?: =\w{{4}})? ?-----? ?END))"""
)
_KEY_BODY = rf"((?:{_KEY_HEADER}){{0,4}}(?:{_KEY_LINE})+)"
_KEY_TAIL = rf"(?<![\w+/=])({_BASE64}{{16,80}}+(?>(?:{_GAP}{_BASE64}{{1,80}}+){{1,99}})){_GAP}"

# Lower-case text that must be present, the kind, a check of the secret, and a pattern whose last matching
# group is the secret.
CONTEXTS: tuple[tuple[str, str, Callable[[str], bool], str], ...] = (
    ("private key", "private key", _holds_random_text, rf"PRIVATE KEY(?: BLOCK)? ?-----?{_GAP}{_KEY_BODY}"),
    ("private key-", "private key", _holds_random_text, _KEY_TAIL + "-----END [A-Z ]{0,20}PRIVATE KEY"),
    ("private-lines", "private key", _holds_random_text, rf"Private-Lines: \d++\s++{_KEY_BODY}"),
    # BEGIN ... PRIVATE in base64, at each of its three alignments.
    ("ls0tls1c", "private key", _is_real, rf"LS0tLS1C\w{{5,20}}?(?:UFJJVkFU|BSSVZBVE|QUklWQVRF){_BASE64}+"),
    ("@", "password in a URL", is_password, rf"""://[^\s:/"'<>]{{0,99}}+:{_URL_PASSWORD}@"""),
    ("@", "token in a URL", is_random, r"://([\w.~%-]{20,}+)(?::(?:x-oauth-basic)?)?@"),
    ("@tcp(", "password in a connection string", is_password, r":([^\s:]{1,99})@tcp\("),
    ("jdbc:oracle", "password in a connection string", is_password, r"oracle:\w{1,9}:\w{1,60}/(\S{1,99})@"),
    ("sig=", "signed URL", is_token, r"(?:[?&;]|\\u0026)sig=([\w%+/=~-]{16,})"),
    ("code=", "code in a URL", is_random, r"[?&]code=([\w%+/=.~-]{24,})"),
    ("signature=", "signed URL", is_token, r"[Ss]ignature=\"?([\w%+/=~-]{16,})"),
    ("hooks.slack", "webhook URL", _is_real, r"hooks\.slack\.com/[a-z]{1,20}/([\w/-]{12,})"),
    ("hooks.zapier", "webhook URL", _is_real, r"hooks\.zapier\.com/hooks/catch/([\w/-]{12,})"),
    (
        "/webhook",
        "webhook URL",
        _is_real,
        r"(?:discord(?:app)?\.com/api|office\.com)/webhook\w*/([\w@/-]{30,})",
    ),
    ("authorization", "authorization header", _is_basic_login, _AUTHORIZATION + r"basic +([\w+/]{8,}=*)"),
    ("authorization", "authorization header", is_token, rf"{_AUTHORIZATION}(?:{_SCHEME}) +([\w.~+/:|-]+=*)"),
    ("bearer", "bearer token", is_random, r"(?i)bearer(?: +|%20)([\w.~+/|-]{16,}=*)"),
    (
        "cookie",
        "session cookie",
        _holds_random_text,
        rf"""(?i)cookie[\\"']{{0,4}}[:= ][ \\"']{{0,5}}{_COOKIES}?[\w.-]{{1,60}}="""
        rf"({_LONG_COOKIE}(?:; ?{_COOKIES}[\w.-]{{1,60}}={_LONG_COOKIE})?)",
    ),
    (
        "curl",
        "password in a command",
        is_password,
        _option("curl", rf"(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_LOGIN}"),
    ),
    ("curl", "token in a command", is_random, _option("curl", r"""-u ?["']?([\w-]{20,}+):""")),
    ("mysql", "password in a command", is_password, _option("mysql[a-z]{0,6}", f"-p{_ARGUMENT}")),
    ("mariadb", "password in a command", is_password, _option("mariadb", f"-p{_ARGUMENT}")),
    (" -p", "password in a command", is_password, _option(_TAKES_DASH_P, f"-p ?{_ARGUMENT}")),
    ("redis-cli", "password in a command", is_password, _option("redis-cli", f"-a {_ARGUMENT}")),
    ("sqlcmd", "password in a command", is_password, _option("sqlcmd", f"-P ?{_ARGUMENT}")),
    (" pass:", "password in a command", is_password, rf"-pass\w{{0,4}} pass:{_ARGUMENT}"),
    ("-asplaintext", "password in a command", is_password, rf"SecureString (?:-String )?{_STRING}"),
    ("-stdin", "password in a command", is_password, rf"echo (?:-n )?{_ARGUMENT} ?\| ?\w{{1,9}} login"),
    ("sqlplus", "password in a command", is_password, r"sqlplus \w{1,60}/(\S{1,99})@"),
    ("identified ", "password in SQL", is_password, rf"{_IDENTIFIED}(?i: (?:with \w{{1,40}} )?by ){_STRING}"),
    ("login ", "password in a .netrc file", is_password, _NETRC),
    (":", "password in a .pgpass file", is_password, _PGPASS),
    ("auth", "password", is_password, rf"""auth["']? ?[:=] ?{_USER_AND_PASSWORD}"""),
    ("auth(", "password", is_password, rf"(?:Basic|Digest)Auth{_USER_AND_PASSWORD}"),
    ("login(", "password", is_password, rf"login{_USER_AND_PASSWORD}"),
)


def find_in_contexts(text: str, lowered: str) -> list[Span]:
    spans = []
    for hint, kind, is_secret, pattern in CONTEXTS:
        if hint in lowered:
            for match in regex(pattern).finditer(text):
                secret = match.lastindex or 0
                if is_secret(match[secret][:400]):
                    spans.append((*match.span(secret), kind))
    return spans
