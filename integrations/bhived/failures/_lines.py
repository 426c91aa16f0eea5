"""Puts the lines of a failure's output in order, by how likely each is to say what went wrong."""

import re
from enum import IntEnum

from bhived_spec import errors

from ._output import Output, plain_lines

_LONGEST_LINE = 300
_READ_AT_START, _READ_AT_END = 20_000, 200_000
_LINES_AT_START, _LINES_AT_END = 500, 5_000
_NEARBY = 4  # lines


class Rank(IntEnum):
    ERROR = 0
    TROUBLE = 1
    PROSE = 2
    OTHER = 3
    SUMMARY = 4


def ranked_lines(output: Output) -> tuple[list[str], list[str]]:
    """At most three lines that say what went wrong, in their order, and all lines with the most telling first.

    They are without colour, time stamps and folders. Stack frames and source code are left out.
    """
    text = output.text
    if len(text) > _READ_AT_START + _READ_AT_END:  # Whole lines only: the guard would miss half a secret.
        text = text[:_READ_AT_START].rpartition("\n")[0] + "\n" + text[-_READ_AT_END:].partition("\n")[2]
    lines = plain_lines(text)
    del lines[_LINES_AT_START:-_LINES_AT_END]
    raised, messages, ranks = _raised(lines), {}, {}
    for index, line in enumerate(lines):
        message = _without_prefix(_shortened(line, 2 * _LONGEST_LINE))
        if (rank := Rank.ERROR if index in raised else _rank(line, message, output.stdout or "")) is not None:
            messages[index], ranks[index] = message, rank
    if not ranks:
        return [], []

    best = min(ranks.values())
    chosen = [index for index in ranks if ranks[index] == best <= Rank.PROSE][-1 if best == Rank.PROSE else 0 :]
    del chosen[50:-50]
    found = {sameness(line): line for index in chosen if (line := _completed(index, messages))}
    telling = [line for key, line in found.items() if not any(key != other and key in other for other in found)]
    del telling[1:-2]

    def likelihood(index: int) -> tuple[float, int]:
        """What explains an error tends to follow it, and in any language a program's complaint starts with its name."""
        if index in following or re.match(r"\S+ ?[:：].*\w \w", messages[index]):
            return min(ranks[index], Rank.PROSE - 0.5) + ranks[index] / 100, index
        return ranks[index], -index

    following = {index + step for index in chosen for step in range(1, _NEARBY + 1) if best < Rank.PROSE}
    rest = sorted((index for index in ranks if ranks[index] < Rank.SUMMARY), key=likelihood)[:_LINES_AT_START]
    if best >= Rank.PROSE:
        rest += [index for index in ranks if ranks[index] == Rank.SUMMARY][-3:]
    first = [] if best >= Rank.PROSE else telling[::-1] if raised else telling  # Python names the cause last.
    ordered, seen = [], ""
    for line in [*first, *(_completed(index, messages) for index in rest)]:
        if sameness(line) not in seen:
            ordered.append(line)
            seen += f"{sameness(line)}\n"
    return telling, ordered


def sameness(line: str) -> str:
    """The line without what differs between two runs that fail in the same way."""
    return re.sub(errors.VARYING, "", line)


def _raised(lines: list[str]) -> set[int]:
    """Where Python names what was raised, which may be any class: after the frames, or first among pytest's E lines."""
    ends, depth = set(), None
    for index, line in enumerate(lines):
        text = line.lstrip()
        if text.startswith('File "') and ", line " in text:
            depth = len(line) - len(text)
        elif depth is not None and len(line) - len(text) < max(depth, 1):
            depth = None
            if re.match(r"[\w.]*[A-Z]\w+(?::|$)|\w+\.\w+: ", text):
                ends.add(index)
        elif re.match(r"E {2,}(?:[\w.]+(?::|$)|assert )", line) and not (index and lines[index - 1][:2] == "E "):
            ends.add(index)
    return ends


def _rank(line: str, message: str, stdout: str) -> Rank | None:
    if re.match(errors.SOURCE, message) or re.match(errors.EXIT_LINE, message):
        return None
    has_words = re.search(r"(?:\b[^\W\d_]+[,:]? ){2}[^\W\d_]+|[^\0-\u2fff]{4}", message) is not None
    if line.startswith(("    ", "\t")) and not re.match(rf"{errors.EXCEPTION}: |(?i:error|fatal)\b:? \w", message):
        return Rank.OTHER if has_words and not re.search(r"[;{}]| = |\w\(", message) else None  # Most likely code.
    if re.search(errors.SUMMARY, message):
        return Rank.PROSE if re.match(r"(?:FAILED|ERROR) \S+ - ", message) else Rank.SUMMARY
    if re.match(errors.REMARK, message):
        return Rank.OTHER
    if re.search(errors.ERROR_LINE, message):
        return Rank.ERROR
    if re.search(errors.TROUBLE, message):
        return Rank.TROUBLE
    return Rank.PROSE if has_words and not re.search("[=;{}]", message) and message not in stdout else Rank.OTHER


def _without_prefix(line: str) -> str:
    while prefix := re.match(errors.PREFIX, line):
        line = line[prefix.end() :]
    return line


def _completed(index: int, messages: dict[int, str]) -> str:
    """A line that ends in a colon, or is only an error's code, goes on in the next."""
    line = messages[index]
    if line.endswith(":") or line.startswith("code E"):
        line += " " + (messages.get(index + 1) or messages.get(index + 2, ""))
    return _shortened(" ".join(re.sub(errors.FOLDERS, "", line).split()), _LONGEST_LINE)


def _shortened(line: str, length: int) -> str:
    """Between words, so that no secret is cut in two."""
    return line if len(line) <= length else line[:length].rpartition(" ")[0]
