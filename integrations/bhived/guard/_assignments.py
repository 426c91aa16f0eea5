"""Secret-looking values given to secret-looking names, in shell, JSON, YAML, XML, code or prose."""

import re

from bhived.guard._names import STEMS, meaning_of
from bhived.guard._scan import ALPHANUMERIC, MASK, Span, before, regex, word_start
from bhived.guard._values import is_code, is_pinned_commit, is_random, is_stock, is_strong_password

_QUOTE = r"""(?:\\{0,7}+["'`]|&quot;|\\u0022)"""

# The fields of a record that may stand between its name and its value.
_OTHER_FIELDS = (
    rf"(?:,?\s{{1,40}}+|,)(?!{_QUOTE}?(?:name|key|value)\b){_QUOTE}?\w{{1,40}}+{_QUOTE}?(?:: ?|=)"
    rf"(?:{_QUOTE}[^\"'\\\n]{{0,200}}+{_QUOTE}|[\w.-]{{1,60}}+)"
)

# The rest of a name, and what links it to its value.
_LINK = (
    r"(?P<name>[\w-]{0,40}+)(?:"
    # <add key="Password" value="..."/>, and the name and value pairs of Kubernetes and ECS
    rf"{_QUOTE}?(?:{_OTHER_FIELDS}){{0,8}},?\s{{0,40}}+{_QUOTE}?(?<![\w-])value{_QUOTE}? ?[:=]"
    # name = value and name: value, with or without quotes, brackets, bold type or an annotation
    rf"|{_QUOTE}?(?:\]|\*\*)?(?:: ?[\w\[\]|&. ]{{1,30}} (?==)|[ \t]{{1,40}}+(?!:\w))?"
    r"(?:=>|:=|\?=|%3d|=(?!=)|:(?!:))(?:\*\* | [|>][+-]?\r?\n|\$\{\w{1,60}:-?|-(?=[^\s}]{1,60}\}))?"
    r"|(?P<tag>\"?>)(?:<!\[cdata\[)?"
    # getenv("PASSWORD", "..."), setPassword("...") and SQL's PASSWORD '...'
    rf"|(?P<argument>{_QUOTE}, ?|\(| )(?=\\*+[\"'])"
    r"|(?P<space> (?:is|was|to):? |[ \t\f])"
    r")[ \t]{0,40}+(?=\S{4}|\S{0,3}[\"'`])"  # Nothing shorter is a secret.
    rf"(?!{_QUOTE}?{MASK})"
)
# An unquoted value ends at white space, a closing quote or tag, or the next field of a query string.
_VALUE = (
    r"""(?:[bru]|(?:Secret\w{0,6}|Some)\()?(?P<quote>\\*+["'`]|&quot;|\\u0022)"""
    r"""(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\r]))*)"""
    r"|(?:[a-z]{4} ){3}[a-z]{4}(?![^\r\n\f])"  # an app password, as Google shows it
    r"""|(?:(?!%26\w{1,30}%3D|[&;,](?:amp;)?[A-Za-z_][\w -]{0,30}=|</|\]\]>|\\["'u]|["'`](?!\w))\S)+"""
)
# Ordinary words, and nginx's directives.
_FOLLOWED_BY_ANYTHING = r"(?i:pass|key|session)|(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass"
# Enough of a value to judge it. Reading all of every rejected value would take quadratic time.
_SAMPLE_LENGTH = 64
_SURROUNDINGS = 170  # No verdict depends on text further from a name than this.


def find_assignments(text: str, lowered: str) -> list[Span]:
    spans = []
    kinds: dict[tuple[int, str], str | None] = {}  # Logs repeat themselves, so the same surroundings are judged once.
    for stem in STEMS:
        position = lowered.find(stem)
        while position >= 0:
            resume = position + len(stem)
            if link := regex(_LINK).match(lowered, resume):
                lead = min(position, _SURROUNDINGS)
                around = lead, text[position - lead : link.end() + _SURROUNDINGS]
                if around not in kinds:
                    kinds[around] = _kind_of_secret_after(text, link)
                if (kind := kinds[around]) and (value := regex(_VALUE).match(text, link.end())):
                    start, resume = _value_span(value)
                    spans.append((start, resume, kind))
                elif not link["space"] and (word := regex(r"[\w=>]{1,64}").match(lowered, link.end())):
                    resume = word.end()  # The rejected value is not judged again for each repeat of the stem in it.
            position = lowered.find(stem, resume)
    return spans


def _kind_of_secret_after(text: str, link: re.Match[str]) -> str | None:
    name_start = word_start(text, link.end("name"), ALPHANUMERIC + "_-.")
    name = text[name_start : link.end("name")]
    preceding = before(text, name_start, 40)
    meaning = meaning_of(name, preceding.split(" ")[-2] if preceding.endswith(" ") else "")
    if not meaning or not (sample := regex(_VALUE).match(text, link.end(), link.end() + _SAMPLE_LENGTH)):
        return None
    kind, is_secret = meaning
    start, end = _value_span(sample)
    value, following = text[start:end], text[end : end + 40]

    if not is_secret(value.strip()):
        return None
    if sample["quote"] and _closes_a_string(sample["quote"], value, preceding + link[0]):
        return None
    if link["tag"]:
        is_closed = following.startswith(("</", "]]>")) or len(sample[0]) == _SAMPLE_LENGTH
        is_given = is_closed and (link["tag"] == ">" or preceding.endswith(('name="', 'key="')))
    elif link["argument"]:
        is_next_name = regex(r"""\\*["'] ?:""").match(following)
        is_given = not is_next_name and _is_argument(name, value, preceding)
    elif link["space"] == " is " and sample["quote"] and kind == "password":
        is_given = True
    elif link["space"] and not name.startswith("--"):
        is_given = _is_told(name, value, kind, link["space"]) and not is_pinned_commit(value, preceding)
    else:
        is_given = bool(sample["quote"]) or _is_literal(name, value, link[0], preceding, following)
    return kind if is_given else None


def _value_span(value: re.Match[str]) -> tuple[int, int]:
    if value["quote"]:
        return value.span("quoted")
    # Punctuation at the end belongs to the text around, unless it closes a bracket within the value.
    punctuation = ".,;:\\" if regex(r"[(\[{]").search(value[0]) else ".,;:\\)]}"
    return value.start(), value.start() + len(value[0].rstrip(punctuation))


def _closes_a_string(quote: str, value: str, preceding: str) -> bool:
    """Whether the quote ends a string that holds the name, as in input("Password: ").strip()."""
    is_open = preceding.rpartition("\n")[2].count(quote) % 2 == 1
    return is_open and value.startswith(tuple(" )],;+.%"))


def _is_argument(name: str, value: str, preceding: str) -> bool:
    """Whether a string that follows the name is its value, and not the next item of a list."""
    if is_strong_password(value):
        return True
    takes_a_value = name.isupper() or regex(r"^--|(?:^|\.)(?:set|with)").search(name)
    is_sql = preceding.endswith(("with ", "encrypted ", "login "))
    return bool(takes_a_value or is_sql) and not value.isupper() and not value.startswith("-")


def _is_told(name: str, value: str, kind: str, link: str) -> bool:
    """Whether the word after the name is its value, as in "the password is ..." or a config file."""
    if regex(_FOLLOWED_BY_ANYTHING).fullmatch(name) and "is" not in link:
        return False
    looks_secret = is_strong_password if kind == "password" else is_random
    return looks_secret(value) and not is_code(value) and "](" not in value


def _is_literal(name: str, value: str, link: str, preceding: str, following: str) -> bool:
    """Whether an unquoted value is the secret itself, not a variable, a type or the start of a sentence."""
    is_in_call = following.startswith((",", ")"))
    if name.startswith("--"):
        is_prose = preceding.endswith("the ") or regex(r"(?:[a-z]+ ){3}").match(value + following)
        return link.endswith("=") or not (value.startswith("-") or is_prose)
    if link.endswith(":") and preceding.endswith((":", "/")):  # part of a URL or an ARN
        return False
    if name.isupper() and link.endswith(("=", ":-")) and not is_in_call:  # an environment variable
        return not (is_code(value) and regex(r"[(\[]|^[a-z]+\.[A-Za-z_.]+$").search(value))
    # Test runners and compilers print "pass:" too.
    if is_code(value) or name == "PASS" or (name.lower() == "pass" and not is_strong_password(value)):
        return False
    if is_random(value) or not regex(r"[A-Za-z_][\w-]*").fullmatch(value):
        return True
    if regex(r"\d").search(value):
        is_variable = is_stock(value.rstrip("0123456789")) or len(regex("[A-Z][a-z]{2}").findall(value)) > 2
        return not (is_variable and (is_in_call or " =" in link))
    return _is_plain_word_a_setting(name, value, link, preceding, following)


def _is_plain_word_a_setting(name: str, value: str, link: str, preceding: str, following: str) -> bool:
    is_among_fields = preceding.endswith((";", "&", "?")) or regex(r"[;&]\w| \w+=").match(following)
    if link.endswith("=") and is_among_fields:  # of a connection string or a query string
        return True
    stands_alone = regex(r"[ \t]*(?:$|[\r\n\f#})]|, ?\w+[:=])").match(following)
    if not stands_alone or regex(r"_|[a-z][A-Z]").search(value):
        return False
    # An INI file and code both write `name = word`, but code is indented or sets an attribute.
    return " =" not in link or not (preceding.endswith((" ", "\t")) or name.startswith(("self.", "this.")))
