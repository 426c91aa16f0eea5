"""Prepares a search once, for every index that it will meet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from bhived_server.search.embedder import Embedder
from bhived_server.search.error_parts import Reason, error_names, missing_terms, reasons
from bhived_server.search.noise import error_lines, gist
from bhived_server.search.words import FILLER, compounds, names, terms

if TYPE_CHECKING:
    from bhived_server.search.vectors import Vector

Trigger = Literal["message", "failure"] | None
"""What made recall search. None is a search that someone asked for."""

_MOST_ERROR_LINES = 4
_LONG_PASTE = 300  # characters
# The model's time grows with the tokens that it reads. A program's output says what matters in few of them, whereas
# a person's account needs more. Filler words tell the two apart.
_FEWEST_TOKENS, _TOKENS_PER_FILLER, _MOST_TOKENS = 36, 2, 112

# The errors that a language raises for a bug in the code at hand. Other people's lessons rarely know its cause.
_OWN_BUG = re.compile(
    r"\b(?:Type|Value|Index|Key|Attribute|Name|Syntax|Indentation|Assertion|ZeroDivision|UnboundLocal|Recursion"
    r"|Reference|Range)Error\b|(?:NullPointer|NullReference|OutOfBounds|OutOfRange|ClassCast)Exception\b|^assert "
)
# What a lesson's quote of an error leaves out or has otherwise: an exception's module, addresses, ids, small numbers.
_INCIDENTAL = re.compile(r"^(?:[a-z_]\w*\.)+(?=[A-Z])|\b(?:\d+(?:\.\d+){3}|[\da-f]{12,}|\d\d?)\b")
_QUOTED_NAME = re.compile(r"""['"`‘]([\w.-]+)['"`’]|(?<![\w.])([\w.]+)\(\)""")


class Wording(NamedTuple):
    """A text as keyword search compares it."""

    terms: list[str]
    keywords: list[str]
    """Each term that is no filler, once."""
    names: dict[str, float]
    program: set[str]
    """Of a failure, the terms in the name of the program that failed."""
    filler_count: int
    looks_like_own_bug: bool
    quoted_names: set[str]
    """The names that the text quotes or calls. They tell one `KeyError` from all others."""
    is_error_line: bool = False
    """A lesson has to quote such a line, so the model has nothing to add."""
    missing: Sequence[str] = ()
    """Of an error line, the terms for what it says is missing."""
    reasons: Sequence[Reason] = ()
    error_names: Sequence[str] = ()

    @classmethod
    def of(cls, text: str, program: str = "") -> Wording:
        words = terms(text)
        return cls(
            terms=words,
            keywords=[word for word in dict.fromkeys(words + compounds(text)) if word not in FILLER],
            names=names(text),
            program=set(terms(program)) - FILLER,
            filler_count=sum(word in FILLER for word in words),
            looks_like_own_bug=_OWN_BUG.search(text) is not None,
            quoted_names=set(terms(" ".join(map("".join, _QUOTED_NAME.findall(text))))),
        )

    @classmethod
    def of_error_lines(cls, lines: list[str], program: str = "") -> list[Wording]:
        """Of too many, the first and the last ones: compilers name the cause first, and interpreters last."""
        lines = [line for line in lines if line.strip()]
        del lines[1 : 1 - _MOST_ERROR_LINES]
        return [
            cls.of(_INCIDENTAL.sub(" ", line), program)._replace(
                is_error_line=True, missing=missing_terms(line), reasons=reasons(line), error_names=error_names(line)
            )
            for line in map(gist, lines)
        ]


class Query:
    """Each of its wordings is searched, and a lesson counts for the one that it matches best."""

    def __init__(
        self, text: str, embedder: Embedder | None = None, *, context: str = "", trigger: Trigger = None
    ) -> None:
        self.trigger = trigger
        self.context = context
        self.vector: Vector | None = None
        """None until `embed` is called, and after it if the model cannot read the text."""
        self._embedder = embedder
        if trigger == "failure":
            program = context.partition("\n")[0].rstrip("0123456789.")  # python3.12 is python.
            wordings = Wording.of_error_lines(text.splitlines(), program)
        else:
            self._text = gist(text)
            # In a long paste, an error is lost among the rest, so it is also searched by itself.
            buried = error_lines(text) if len(self._text) > _LONG_PASTE else []
            wordings = [Wording.of(self._text), *Wording.of_error_lines(buried)]
        self.wordings = [wording for wording in wordings if wording.keywords]

    @property
    def can_embed(self) -> bool:
        return self._embedder is not None

    def embed(self) -> None:
        """Runs the model, at most once."""
        if self._embedder:
            tokens = min(_FEWEST_TOKENS + _TOKENS_PER_FILLER * self.wordings[0].filler_count, _MOST_TOKENS)
            self.vector = self._embedder.embed_query(self._text, self.context, tokens)
            self._embedder = None
