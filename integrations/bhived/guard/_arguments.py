"""One rule for every program and function: a generated value that is given as a whole argument.

No name has to announce it. So it must mix capitals and small letters, which commits, digests and most ids do not.
"""

from bhived.guard._nearby import names_an_id
from bhived.guard._scan import Span, before, regex
from bhived.guard._values import is_generated

# A word of 12 characters or more, which has a capital after its first letter.
_SYMBOLS = "_~+/%$!@#*^&.:-"
_CANDIDATE = rf"""(?<![^\s"'=])(?=\S{{12}})[\w{_SYMBOLS}][a-z\d{_SYMBOLS}]*+[A-Z][\w{_SYMBOLS}]*+=*+(?![^\s"'`\\;])"""
# An option that is joined to its value, and an account before its password.
_LEAD = r"(?:-[A-Za-z](?=.{12}))?(?:[a-zA-Z][\w.@/-]{0,40}[%:](?=.{12}))?"
# A file, an id that says what it is of, a digest, a public key, a variable and a format.
_NO_SECRET = r"\w\.[a-z]{2}|^[a-z]{2,8}_[A-Za-z\d]+$|^(?:sha\d+-|AAAA|/[A-Za-z]+/|\$\w+$)|%\w\W?%\w\W?%|:"
_WORD_OF_A_NAME = r"(?:^|[A-Z_.-])[a-z]{2,}|To|Of|By|I[dns]|O[nr]|Up|No|A[st]"
_OPTION = r""" --?([A-Za-z][\w-]*)[ =]["']?\Z"""
_CALL = r"""\b(\w++)\(((?:[^()]|\([^()]*\))*?)(?<=[(,=])\s*[bru@]?\\*["']\Z"""
_TAKES_DATA = (
    r"(?i:.*(?:\wdecode|decode\w|base64|atob|equal|assert).*)"
    r"|.*(?:Id|_id)|to[A-Z]\w*|doc(?:ument)?|get|find|fetch|retrieve|delete"
)
_COMMAND = r"""(?:^|[`;|&]|\$ ) *[a-z./][\w./-]*+((?: +[^\s`;|&]++)+) +["']?\Z"""
_PROSE = r"(?: (?:an?|the|is|was|are|not|of|for|to|in|on|at|by|with|from|and|or|as|like|has|id|import)|[,:=])(?!\S)"


def find_arguments(text: str) -> list[Span]:
    spans = []
    for match in regex(_CANDIDATE).finditer(text):
        value = regex(_LEAD).sub("", match[0][:400], count=1)
        if _is_secret(value):
            start = match.start() + len(match[0][:400]) - len(value)
            if _is_argument(before(text, match.start(), 200), has_option=match[0].startswith("-")):
                spans.append((start, match.end(), "generated value in an argument"))
    return spans


def _is_secret(value: str) -> bool:
    if min(sum(map(str.isupper, value)), sum(map(str.islower, value))) < 2 or not is_generated(value):
        return False
    words = [word for word in regex(_WORD_OF_A_NAME).findall(value) if regex("(?i)[aeiouy]").search(word)]
    return sum(map(len, words)) < (0.7 if len(value) >= 16 else 0.5) * len(value) and not regex(_NO_SECRET).search(
        value
    )


def _is_argument(preceding: str, has_option: bool) -> bool:
    """Unless the option, the keyword or the function says that it takes an id or data."""
    line = regex(r"[\n\f]").split(regex(r"\\\r?\n").sub(" ", preceding))[-1]
    if option := not has_option and regex(_OPTION).search(line):
        return not names_an_id(option[1])
    if call := regex(_CALL).search(preceding):
        keyword = regex(r"(\w+) ?=\Z").search(call[2])
        return not ((keyword and names_an_id(keyword[1])) or regex(_TAKES_DATA).fullmatch(call[1]))
    command = regex(_COMMAND).search(line)
    return has_option or bool(command and not regex(_PROSE).search(command[1]))
