"""Finds the parts of an error message that tell it from similar ones: what is missing, and the reason given."""

import builtins
import errno
import re

from bhived_server.search.words import FILLER, compounds, terms

Reason = list[list[str]]
"""A clause as the runs of terms between its values: `relation "users" already exists` has two."""

SOMETHING_MISSING = "missing:"
"""The index term of a passage that quotes an error about a missing name. With the name added, it is the name's."""

_LONGEST_NAME = 80
_BEFORE_A_NAME = re.compile(
    r"(?:module named|find (?:module|package|crate for)|locate package|load such file --|provides package"
    r"|has no attribute|import name|unexpected keyword argument|distribution found for|satisfies the requirement"
    r"|undefined (?:symbol:|reference to)|ClassNotFoundException:|NoClassDefFoundError:|command not found:)"
    r"""(?:(?<=[a-z]) ['"`‘]|(?<=named) |(?<=for) |(?<=package) |(?<=requirement) |(?<=[:-]) )([\w@./+-]+)"""
)
_AFTER_A_NAME = re.compile(
    r": (?:command not found(?!:)|not found|executable file not found|cannot open shared object)"
    r"|' is not recognized as|:(?<=\.h:) No such file"
)
_LAST_NAME = re.compile(r"""([\w.+-]+)"?$""")
# A lesson with one of these in the name's place is about the error in general.
_PLACEHOLDER = re.compile(r"x+|xyz|y|foo|bar|name|module|package|command|some\w*|(?:my|your)_\w+|", re.IGNORECASE)

# Quoted text, paths and words with digits, which differ from one run to the next.
_VALUE = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`']*[`']|‘[^’]*’)|(?<!\S)\S*[/\\\d][^\s:\]]*(?<!\.)""")
_GAP = "\0"
_END_OF_CLAUSE = re.compile(r"[.,;!?](?: |$)|[()\[\]]| - ")
_TWO_WORDS = re.compile(r"\w \w")
# CERTIFICATE_VERIFY_FAILED, or an exception whose name is long enough to be a message in itself.
_ERROR_CODE = re.compile(r"\b(?:[A-Z]{3,}(?:_[A-Z]+){2,}|[A-Z][A-Za-z]{18,}Error)\b")
# NoRegionError, ERESOLVE, ERR_REQUIRE_ESM or TS2307. A name of one word, such as OperationalError, covers too much.
_ERROR_NAME = re.compile(
    r"\b(?:(?:[A-Z]+[a-z]+){2,}(?:Error|Exception)|E(?!RROR)[A-Z]{6,}|ERR_[A-Z_]+|[A-Z]{1,3}\d{4})\b"
)
# Languages and systems use these for any cause.
_GENERIC_ERROR_NAMES = {
    *vars(builtins),
    *errno.errorcode.values(),
    *("CalledProcessError", "IllegalArgumentException", "IllegalStateException", "InvalidOperationException"),
    *("ELIFECYCLE", "EXCEPTION"),
}
# Errors of all kinds end like this, so it says nothing without the file or command that it is about.
_STOCK_PHRASE = re.compile(
    r"(?i)no such file|not found|not permitted|does not exist|is not defined|exit (?:status|code)|for (?:more|details)"
)
_FEWEST_TERMS_AT_THE_END, _FEWEST_TERMS_ELSEWHERE = 3, 6


def missing_terms(text: str) -> list[str]:
    """For the modules, commands, libraries and the like that the errors in a text say are not there.

    Either no terms, or `SOMETHING_MISSING` and then one for each name, without its version.
    """
    ends = (phrase.start() for phrase in _AFTER_A_NAME.finditer(text))
    before_a_phrase = (_LAST_NAME.search(text, max(end - _LONGEST_NAME, 0), end) for end in ends)
    names = [*_BEFORE_A_NAME.findall(text), *(name[1] for name in before_a_phrase if name)]
    if not names or any(_PLACEHOLDER.fullmatch(name.strip(".")) for name in names):
        return []
    unversioned = ("_".join(term for term in terms(name) if not term.isdigit()) for name in names)
    return [SOMETHING_MISSING, *(SOMETHING_MISSING + name for name in unversioned)]


def error_names(line: str) -> list[str]:
    """The terms for the names and codes in an error line that stand for one cause."""
    names = (name for name in _ERROR_NAME.findall(line) if name not in _GENERIC_ERROR_NAMES)
    return [term for name in names for term in compounds(name) or terms(name)]


def reasons(line: str) -> list[Reason]:
    """An error line's codes, and the clauses that say enough to stand for it.

    In "failed to solve: disk is full" the cause comes last. If the end says little, a long clause before it serves.
    """
    codes = [[terms(code)] for code in _ERROR_CODE.findall(line)]
    parts = [part for part in _VALUE.sub(_GAP, line).split(": ") if _TWO_WORDS.search(part)]
    fewest_terms = _FEWEST_TERMS_AT_THE_END
    for part in reversed(parts):
        clauses = [clause for clause in _END_OF_CLAUSE.split(part) if not _STOCK_PHRASE.search(clause)]
        if telling := [_runs(clause) for clause in clauses if len(terms(clause)) >= fewest_terms]:
            return codes + telling
        fewest_terms = _FEWEST_TERMS_ELSEWHERE
    return codes


def _runs(clause: str) -> Reason:
    runs = [terms(words) for words in clause.split(_GAP)]
    for run in runs:
        while run and run[-1] in FILLER:  # Whoever leaves out a value also leaves out the "at" or "to" before it.
            run.pop()
    return [run for run in runs if run]
