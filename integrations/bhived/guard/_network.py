"""Finds the host names and addresses of private networks."""

import ipaddress
import re
from collections.abc import Iterator

from bhived.guard._scan import ALPHANUMERIC, before, regex, word_start

_HOST_HINTS = (
    ".int",
    ".corp",
    ".lan",
    ".local",
    ".private",
    ".home",
    ".svc",
    ".consul",
    ".ts.net",
    ".amazon",
)
_PRIVATE_SUFFIX = (
    r"\.(?i:(?:internal|corp|intranet|intra|lan)(?:\.[a-z0-9-]{1,63}){0,3}\.(?:com|net|org|io|dev|ai|de|uk)"
    r"|(?:rds|cache|redshift)\.amazonaws\.com|ts\.net|home\.arpa"
    r"|(?P<word>internal|local|localdomain|lan|corp|intranet|intra|private|home|svc|consul))(?![\w(-]|\.\w|<host>)"
)
_WELL_KNOWN_HOST = (
    r"(?:^|\.)(?:example|docker|containers|minikube|localhost|google|kubernetes\.default|my-namespace)\."
    r"|^(?:svc\.)?cluster\.local$|^(?:ec2|compute)\.internal$"
)
_CODE_NAME = (
    r"^(?:com|org|net|io|jdk|java|sun|android|kotlinx?|django|torch|pip)\.|(?:^|[.-])(?:self|this|cls|env|settings|configs?"
    r"|conf|compose|options|opts|args|props|threading|\w*rc|utils?|os|path|req|state|module|ini|core|contrib)\.\w+$"
)
_BEFORE_A_HOST = (
    r"(?i)(?://|[\w>]@|\\\\|(?:(?<!<)host|host ?name|server|domain|addr|address|endpoint|proxy)\W{1,5}"
    r"|\b(?:ssh|ping|curl|dig|nslookup|telnet|resolve|reach|connect\w* to|lookup|enotfound|-h)\W{1,3})\Z"
)
_BEFORE_CODE = r"(?:[./]|\b(?:import|package|not|if|return) )\Z"
_MACHINE_NAME = (
    r"\d|-|\..*\.|server|printer|raspberry|macbook|laptop|^(?:db|nas|api|git|gitlab|jenkins|mail|vault|redis"
    r"|postgres|registry|wiki|jira|grafana|prod|staging|corp)\."
)

_IPV4_HINTS = ("10.", "192.168.", "172.", "169.254.", "100.")
_PRIVATE_IPV4 = (
    r"(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))"
    r"\.\d{1,3}\.\d{1,3}(?![A-Za-z0-9]|\.\d)"
)
# The same on every machine: cloud metadata services, and the host as the Android emulator sees it.
_WELL_KNOWN_IPV4 = ("169.254.169.254", "169.254.170.2", "169.254.170.23", "10.0.2.2")
_GLUED_TO_A_WORD = r"(?:[A-Za-z0-9]|\d\.)(?<!\\[nrt])(?<!%[0-9A-F]{2})(?<! -[a-zA-Z])(?<!\dm)\Z"
_BEFORE_A_VERSION = (
    r"(?i)(?:(?:version|\bver|\bv|release|build|driver|firmware|oracle|macos|sdk|cu\d\d|section)[_\W]{0,5}"
    r"|(?:upgraded?|updated?|bumped) (?:to|from) |(?<!host)(?<!ip)[=<>~!]=|\^"
    r"|[a-z]\d{0,2}(?<!node)(?<!host)(?<!server)(?<!worker)-|(?-i:\b[A-Z][a-z]+/))\Z"
)
# Starts at the colon after the first group, because `re` skips ahead quickly to a literal start.
_PRIVATE_IPV6 = r":(?i:(?<=f[cd]\w\w:|fe80:):?[0-9a-f]{1,4}(?:::?[0-9a-f]{1,4}){0,6})\b(?:::(?!\w))?"


def find_hosts(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    if not any(map(lowered.__contains__, _HOST_HINTS)):
        return
    for suffix in regex(_PRIVATE_SUFFIX).finditer(text):
        end = suffix.start()
        labels = text[word_start(text, end, ALPHANUMERIC + "._-") : end].lstrip(".-")
        if labels and _is_private_host(text, end - len(labels), suffix):
            yield end - len(labels), suffix.end()


def _is_private_host(text: str, start: int, suffix: re.Match[str]) -> bool:
    written, preceding = text[start : suffix.end()], before(text, start, 30)
    host = written.lower()
    if regex(_WELL_KNOWN_HOST).search(host):
        return False
    if not suffix["word"] or preceding.endswith("://"):
        return True
    # A one-word ending may as well be an attribute, a package or a file's extension.
    if regex(_CODE_NAME).search(host) or not (suffix["word"].islower() or written.isupper()):
        return False
    if regex(_BEFORE_A_HOST).search(preceding) or regex(r":\d{2,5}\b(?!:\d)").match(text, suffix.end()):
        return True
    if "_" in host or regex(_BEFORE_CODE).search(preceding) or text.startswith(" import ", suffix.end()):
        return False
    if host.endswith(".local"):
        return bool(regex(_MACHINE_NAME).search(host))
    return not host.endswith((".private", ".home", ".svc")) or bool(regex(r"-|\..*\.svc$").search(host))


def find_ipv4(text: str) -> Iterator[tuple[int, int]]:
    if not any(map(text.__contains__, _IPV4_HINTS)):
        return
    for match in regex(_PRIVATE_IPV4).finditer(text):
        address, preceding = match[0], before(text, match.start(), 20)
        if address in _WELL_KNOWN_IPV4 or regex(_GLUED_TO_A_WORD).search(preceding):
            continue
        has_port = regex(r":\d").match(text, match.end())
        is_range = address.endswith((".0.0", ".255.255"))
        is_version = address.startswith("10.") and regex(_BEFORE_A_VERSION).search(preceding)
        if _is_address(address) and (has_port or not (is_range or is_version)):
            yield match.span()


def find_ipv6(text: str) -> Iterator[tuple[int, int]]:
    if ":" not in text:
        return
    for match in regex(_PRIVATE_IPV6).finditer(text):
        start, end = match.start() - len("fe80"), match.end()
        if _is_address(text[start:end]) and not regex(_GLUED_TO_A_WORD).search(before(text, start, 3)):
            yield start, end


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
