"""Prepares a search once, for every index that it will meet."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from bhived_server.search.embedder import Embedder
from bhived_server.search.noise import gist
from bhived_server.search.words import FILLER, compounds, names, terms

if TYPE_CHECKING:
    from bhived_server.search.vectors import Vector

Trigger = Literal["message", "failure"] | None
"""What made recall search. None is a search that someone asked for."""

_MOST_ERROR_LINES = 4
# The model's time grows with the tokens that it reads. A program's output says what matters in few of them, whereas
# a person's story needs more. Filler words tell the two apart.
_FEWEST_TOKENS, _TOKENS_PER_FILLER, _MOST_TOKENS = 24, 2, 112

# The errors that a language raises for a slip in the code at hand. Other people's lessons rarely know its cause.
_SLIP = re.compile(
    r"\b(?:Type|Value|Index|Key|Attribute|Name|Syntax|Indentation|Assertion|ZeroDivision|UnboundLocal|Recursion"
    r"|Reference|Range)Error\b|(?:NullPointer|NullReference|OutOfBounds|OutOfRange|ClassCast)Exception\b|^assert "
)
_PARTICULAR = re.compile(r"""['"`‘]([\w.-]+)['"`’]|([\w.]+)\(\)""")


class Wording(NamedTuple):
    """A text as keyword search compares it."""

    terms: list[str]
    keywords: list[str]
    """Each term that is no filler, once."""
    names: set[str]
    program: set[str]
    """Of a failure, the terms in the name of the program that failed."""
    filler_count: int
    is_slip: bool
    particulars: set[str]
    """The names that a slip's message quotes or calls. They tell this case from all others of its kind."""

    @classmethod
    def of(cls, text: str, program: str = "") -> Wording:
        words = terms(text)
        return cls(
            terms=words,
            keywords=[word for word in dict.fromkeys(words + compounds(text)) if word not in FILLER],
            names=set(names(text)),
            program=set(terms(program)) - FILLER,
            filler_count=sum(word in FILLER for word in words),
            is_slip=_SLIP.search(text) is not None,
            particulars=set(terms(" ".join(map("".join, _PARTICULAR.findall(text))))),
        )


class Query:
    def __init__(
        self, text: str, embedder: Embedder | None = None, *, context: str = "", trigger: Trigger = None
    ) -> None:
        self.trigger = trigger
        self.context = context
        self.vector: Vector | None = None
        """None until `embed` is called, and after it if the model cannot read the text."""
        if trigger == "failure":
            # A lesson has to quote one of the error lines, so the model has nothing to add.
            lines = [gist(line) for line in text.splitlines()[-_MOST_ERROR_LINES:]]
            program = context.partition("\n")[0].rstrip("0123456789.")  # python3.12 is python.
            wordings = [Wording.of(line, program) for line in lines]
            self._embedder = None
        else:
            self._text = gist(text)
            wordings = [Wording.of(self._text)]
            self._embedder = embedder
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
