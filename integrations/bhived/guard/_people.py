"""Finds e-mail addresses, and user names in home paths."""

from collections.abc import Iterator
from functools import lru_cache

from bhived.guard._scan import ALPHANUMERIC, before, regex, word_start

_MAILBOX_CHARACTERS = ALPHANUMERIC + "._+-'áàâäãåçéèêëíìîïñóòôöõøúùûüß"
_MAIL_DOMAIN = r"(?:@|%40)((?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)(?![\w(])"
_NOT_A_MAIL_DOMAIN = (
    # Documentation, and the names of SSH ciphers
    r"(?:^|\.)(?:example(?:\.\w+){0,2}|test|invalid|localhost|(?:openssh|libssh)\.(?:com|org))$"
    r"|^(?:(?:your|my)-?(?:domain|company|email|host|server)|domain|host|server|test|foo|bar)\.\w+$"
    # Matrix products, versions, file names and systemd units
    r"|^(?:self|np|torch|latest|main|master|v?\d+x?)\.(?!com$|net$|cn$)"
    r"|\.(?:png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|json|css|html|py|rb|md|txt|ya?ml|toml|gz|tgz|zip|patch|git"
    r"|service|socket|timer|target|conf|log|lock|weight|shape|data|dot)$"
)
_SHARED_MAILBOX = r"git|hg|no-?reply|you|your[._-]?(?:e?mail|name)"
_URL_LOGIN = r"://[^\s/?\"',]*\Z"

_HOME_HINTS = ("/home", "\\home", "Users", "\\users", ":/users", "USERS", "and Settings")
_NAME = r"""[^\s\\/:*?"'`<>|{}()\[\],;=&$%~.][^\s\\/:*?"'`<>|{}()\[\],;=&]{0,63}+"""
_SLASH = r"(?:\\{0,8}/|\\{1,8})"
_HOME = (
    rf"(?:/(?:home|Users)|\\(?:home|Users)|:{_SLASH}(?i:users|documents and settings)){_SLASH}"
    # A name has spaces in it only where the path plainly goes on after them.
    rf"({_NAME}(?:(?: {_NAME}){{1,2}}(?=\\[^nrt\"]|\\[a-z]{{2}})|(?: [A-Z][a-z]+){{1,2}}(?=/))?)"
)
# /home/ and /Users/ also occur inside URLs and source trees, where they are no home folder.
_ENDS_OF_A_FOLDER = frozenset(ALPHANUMERIC + "_.~}])>")
_PARENT_OF_HOMES = (
    r"(?:\\[nrt]|\[[\d;]+m|(?:^|\W)-?[A-Za-z]"  # an escape, a colour code, a drive or a compiler flag
    r"|/(?:var|usr|export|mnt|nfs|gpfs|scratch|[Dd]ata|host|host_mnt)|wsl[$.].*)\\*\Z"
)
_SHARED_ACCOUNT = (
    r"(?i)(?:my|your|some)?[_-]?(?:user|name|user[_-]?name)|you|me|foo|example|x+|shared|public|default"
    r"|all users|admin|administrator|runner|runneradmin|ubuntu|ec2-user|node|app|appuser|vscode|linuxbrew"
    r"|jovyan|vagrant|circleci|travis|jenkins|git|pi|postgres|airflow|site|\d+|.*\.(?:html|php|[jt]sx?|py|vue)"
)


def find_emails(text: str) -> Iterator[tuple[int, int]]:
    if "@" not in text and "%40" not in text:
        return
    for domain in regex(_MAIL_DOMAIN).finditer(text):
        at = domain.start()
        word = text[word_start(text, at, _MAILBOX_CHARACTERS) : at]
        mailbox = regex(r"^(?:[bfru]')?[._+'-]*").sub("", word)
        is_login = text[at] == "@" and regex(_URL_LOGIN).search(before(text, at, 100))
        is_shared = regex(_SHARED_MAILBOX).fullmatch(mailbox)
        if mailbox and not (is_login or is_shared or regex(_NOT_A_MAIL_DOMAIN).search(domain[1].lower())):
            yield at - len(mailbox), domain.end()


def find_user_names(text: str) -> Iterator[tuple[int, int]]:
    if not any(map(text.__contains__, _HOME_HINTS)):
        return
    for home in regex(_HOME).finditer(text):
        name, preceding = home[1].rstrip(".!"), before(text, home.start(), 30)
        is_nested = preceding.rstrip("\\")[-1:] in _ENDS_OF_A_FOLDER and not home[0].startswith(":")
        if _is_a_persons(name) and (not is_nested or regex(_PARENT_OF_HOMES).search(preceding)):
            yield (start := home.start(1)), start + len(name)


@lru_cache(maxsize=64)  # A traceback has the same home folder on every other line.
def _is_a_persons(account: str) -> bool:
    return bool(account) and not regex(_SHARED_ACCOUNT).fullmatch(account)
