"""Details that identify a person or a private network: e-mail addresses, hosts, addresses and user names."""

import ipaddress
import re
from collections.abc import Iterator

from bhived.guard._scan import ALPHANUMERIC, Span, before, merge, regex, replace, run_start

_EMAIL, _HOST, _ADDRESS, _USER = "e-mail address", "private host", "private address", "user name"
PLACEHOLDERS = {_EMAIL: "<email>", _HOST: "<host>", _ADDRESS: "<ip>", _USER: "<user>"}


def replace_personal_details(text: str) -> tuple[str, tuple[str, ...]]:
    """The text with placeholders for personal details, and the kinds that were replaced."""
    kinds: dict[str, None] = {}
    while spans := merge([*_emails(text), *_hosts(text), *_ipv4(text), *_ipv6(text), *_users(text)]):
        kinds |= dict.fromkeys(kind for _, _, kind in spans)
        text = replace(text, spans, PLACEHOLDERS.__getitem__)
    return text, tuple(kinds)


def _word_start(text: str, end: int, characters: str) -> int:
    """Like run_start, but the letter of an escaped line break belongs to no word."""
    start = run_start(text, end, characters)
    escape = regex(r"(?<=\\)(?:[nrt]|u[0-9a-f]{4})").match(text, start, end)
    return escape.end() if escape else start


_DOMAIN = r"(?:@|%40)((?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)(?![\w(])"
_NOT_A_MAIL_DOMAIN = (
    r"(?:^|\.)(?:example(?:\.\w+){0,2}|test|invalid|localhost|(?:openssh|libssh)\.(?:com|org))$"
    r"|^(?:(?:your|my)-?(?:domain|company|email|host|server)|domain|host|server)\.\w+$|^(?:self|np|torch|v?\d+x?)\.(?!com$)"
    r"|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|css|html|py|rb|md|txt|ya?ml|toml|gz|tgz|zip|patch|git"
    r"|service|socket|timer|target|conf|log|lock|weight|shape|data)$"
)
_SHARED_MAILBOXES = ("git", "hg", "noreply", "no-reply", "you", "your-email", "your_email", "your.email")


def _emails(text: str) -> Iterator[Span]:
    if "@" not in text and "%40" not in text:
        return
    for domain in regex(_DOMAIN).finditer(text):
        start = _word_start(text, domain.start(), ALPHANUMERIC + "._+-'áàâäãåçéèêëíìîïñóòôöõøúùûüß")
        mailbox = text[start : domain.start()].lstrip("._+-'").rpartition("''")[2]
        start = domain.start() - len(mailbox)
        in_url = regex(r"://[^\s/?\"',]*$").search(before(text, start, 100))
        is_login = in_url and not text.startswith(":", domain.end()) or in_url and domain[0][0] == "@"
        if (
            mailbox
            and mailbox not in _SHARED_MAILBOXES
            and not is_login
            and not regex(_NOT_A_MAIL_DOMAIN).search(domain[1].lower())
        ):
            yield start, domain.end(), _EMAIL


_PRIVATE_SUFFIX = (
    r"(?i)\.(?:(?:internal|corp|intranet|intra|lan)(?:\.[a-z0-9-]{1,63}){0,3}\.(?:com|net|org|io|dev|cloud|ai|co|de|uk)"
    r"|(?:rds|cache|redshift)\.amazonaws\.com|ts\.net|home\.arpa"
    r"|(?P<single>internal|local|localdomain|lan|corp|intranet|intra|private|home|svc|consul))(?![\w(-]|\.\w)"
)
_SUFFIX_HINTS = (
    ".intr",
    ".internal",
    ".corp",
    ".lan",
    ".local",
    ".private",
    ".home",
    ".svc",
    ".consul",
    ".ts.net",
    ".amazonaws",
)
_WELL_KNOWN_HOST = (
    r"(?:^|\.)(?:example|docker|containers|minikube|localhost|google|kubernetes\.default|my-namespace)\."
    r"|^(?:svc\.)?cluster\.local$|^(?:ec2|compute)\.internal$|^(?:com|org|net|io|jdk|java|sun|android|kotlin)\."
)
_BEFORE_A_HOST = (
    r"(?i)(?://|\w@|>@|\\\\|(?:host|hostname|server|domain|addr|address|endpoint|proxy|name)\W{1,5}"
    r"|\b(?:ssh|ping|curl|dig|nslookup|telnet|resolve|reach|connect(?:ing|ion)? to|lookup|enotfound|eai_again)\W{1,3})$"
)
_CODE_LABEL = r"(?:^|[.-])(?:self|this|cls|env|settings|configs?|conf|compose|options|opts|args|props|threading|rc|utils?|core|os)\."
_MACHINE_LABEL = (
    r"\d|-|(?:^|\.)(?:db|nas|api|git|gitlab|jenkins|printer|raspberrypi|macbook|mail|vault|redis|postgres|registry"
    r"|wiki|jira|grafana|prod|staging|corp|svc|cluster)\."
)


def _hosts(text: str) -> Iterator[Span]:
    lowered = text.lower()
    if not [hint for hint in _SUFFIX_HINTS if hint in lowered]:
        return
    for suffix in regex(_PRIVATE_SUFFIX).finditer(text):
        start = _word_start(text, suffix.start(), ALPHANUMERIC + ".-_")
        start = suffix.start() - len(text[start : suffix.start()].lstrip(".-"))
        if start < suffix.start() and _is_private_host(text, start, suffix):
            yield start, suffix.end(), _HOST


def _is_private_host(text: str, start: int, suffix: re.Match[str]) -> bool:
    host, preceding = text[start : suffix.end()].lower(), before(text, start, 30)
    if regex(_WELL_KNOWN_HOST).search(host):
        return False
    if not suffix["single"]:
        return True
    if regex(_CODE_LABEL).search(host) and not preceding.endswith("//"):
        return False
    if regex(_BEFORE_A_HOST).search(preceding) or regex(r":\d{2,5}\b(?!:\d)").match(text, suffix.end()):
        return True
    if "_" in host or regex(r"(?:[./]|\bimport |^from |\nfrom |package )$").search(preceding):
        return False
    # These endings are everyday attribute names too, so the rest has to look like a machine.
    if suffix["single"].lower() in ("local", "private", "home", "svc"):
        return suffix["single"] == "local" and bool(regex(_MACHINE_LABEL).search(host))
    return suffix["single"].islower() or text[start : suffix.end()].isupper()


_PRIVATE_IPV4 = (
    r"(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))"
    r"\.\d{1,3}\.\d{1,3}(?!\w|\.\d)"
)
# The same on every machine: cloud metadata services, and the Android emulator's host.
_WELL_KNOWN_IPV4 = ("169.254.169.254", "169.254.170.2", "100.100.100.100", "10.0.2.2")
_BEFORE_A_VERSION = (
    r"(?i)(?:(?:version|\bver|\bv|release|build|driver|firmware|oracle|sdk|cu\d\d|section)[_\W]{0,5}"
    r"|(?:upgraded?|updated?|bumped) (?:to|from) |\w[=<>~!]=|[a-z]-|\^)$"
)


def _ipv4(text: str) -> Iterator[Span]:
    if not [hint for hint in ("10.", "192.168.", "172.", "169.254.", "100.") if hint in text]:
        return
    for address in regex(_PRIVATE_IPV4).finditer(text):
        start, end = address.span()
        if _word_start(text, start, ALPHANUMERIC + ".") < start and not regex(
            r"(?:%\w\w|[a-z.]\.| -\w)$"
        ).search(before(text, start, 3)):
            continue
        is_range = address[0].endswith((".0", ".255.255")) and not text.startswith(":", end)
        is_version = address[0].startswith("10.") and regex(_BEFORE_A_VERSION).search(before(text, start, 20))
        if _is_address(address[0]) and not (is_range or is_version or address[0] in _WELL_KNOWN_IPV4):
            yield start, end, _ADDRESS


def _ipv6(text: str) -> Iterator[Span]:
    if "::" not in text and text.count(":") < 7:
        return
    for address in regex(r"[fF](?:[cdCD][0-9a-fA-F]{2}|[eE]80)(?:::?[0-9a-fA-F]{1,4}){1,7}\b").finditer(text):
        start, end = address.span()
        if _word_start(text, start, ALPHANUMERIC) == start and _is_address(address[0]):
            yield start, end, _ADDRESS


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


_NAME = r"""[^\s\\/:*?"'`<>|$%{}()\[\],;=&~.][^\s\\/:*?"'`<>|{}()\[\],;=&]{0,63}+"""
_HOME = (
    r"(?:/(?:home|Users)\\?/|:(?:\\{1,8}|/)(?i:users|documents and settings)(?:\\{1,8}|/)|\\(?:home|Users)\\{1,8})"
    rf"({_NAME}(?:(?: {_NAME}){{1,2}}(?=\\)|(?: [A-Z][a-z]+){{1,2}}(?=/))?)"
)
# /home/ and /Users/ also occur inside URLs and source trees, where they are no home folder.
_INSIDE_A_PATH = r"[\w.~}\])>]\\*$"
_HOME_ROOT = (
    r"(?:\\[nrt]|(?:^|\W)(?:-[A-Za-z]|[a-z])|/(?:var|usr|export|mnt|nfs|data|Data|host)|wsl[$.].*)\\*$"
)
_SHARED_ACCOUNT = (
    r"(?i)(?:my|your|some)?[_-]?(?:user|name|user[_-]?name)|you|me|foo|example|x+|shared|public|default|all users"
    r"|admin|administrator|runner|runneradmin|ubuntu|ec2-user|node|app|appuser|vscode|linuxbrew|jovyan|vagrant"
    r"|circleci|travis|jenkins|git|pi|postgres|airflow|site|\d+|.*\.(?:html|php|[jt]sx?|py|vue|css)"
)


def _users(text: str) -> Iterator[Span]:
    if "home" not in text and "sers" not in text and "USERS" not in text and "and Settings" not in text:
        return
    for home in regex(_HOME).finditer(text):
        name, preceding = home[1].rstrip(".!"), before(text, home.start(), 30)
        is_nested = home[0][0] != ":" and regex(_INSIDE_A_PATH).search(preceding)
        if (not is_nested or regex(_HOME_ROOT).search(preceding)) and not regex(_SHARED_ACCOUNT).fullmatch(
            name
        ):
            yield home.start(1), home.start(1) + len(name), _USER
