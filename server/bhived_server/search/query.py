"""Prepares a search once, for every index that it will meet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from bhived_server.search import quotes
from bhived_server.search.embedder import Embedder
from bhived_server.search.noise import error_lines, gist
from bhived_server.search.words import FILLER, compounds, humps, terms

if TYPE_CHECKING:
    from bhived_server.search.vectors import Vector

Trigger = Literal["message", "failure"] | None
"""What made recall search. None is a search that someone asked for."""

_LONG_PASTE = 300  # characters
# The model's time grows with the tokens that it reads. A program's output says what matters in few of them, whereas
# a person's account needs more. Filler words tell the two apart.
_FEWEST_TOKENS, _TOKENS_PER_FILLER, _MOST_TOKENS = 36, 2, 112
_LINES_READ, _TOKENS_OF_A_FAILURE = 8, 64


class Place(NamedTuple):
    """Where a search comes from."""

    projects: tuple[str, ...] = ()
    """The ids that its project has had."""
    folder: str = ""


class Line(NamedTuple):
    text: str
    terms: list[str]
    keywords: list[str]
    """Each term that is no filler, once."""
    values: Sequence[str] = ()
    slots: Sequence[quotes.Slot] = ()

    @classmethod
    def of_a_failure(cls, line: str, values: Sequence[str] | None) -> Line:
        own = quotes.values_in(line) if values is None else [value for value in values if value in line]
        text, slots = quotes.plain(line), list(quotes.slots(line, own))
        words, subjects = terms(text), [place + head for place, head in slots if place in quotes.SUBJECTS]
        return cls(line, words, _keywords(words + compounds(text) + humps(text) + subjects), own, slots)


class Wording(NamedTuple):
    """A question as one line, or a failure's lines with the most telling first."""

    lines: list[Line]
    is_failure: bool = False

    @classmethod
    def of_a_failure(cls, lines: Sequence[str], values: Sequence[str] | None = None) -> Wording:
        return cls([each for line in lines if (each := Line.of_a_failure(line, values)).terms], is_failure=True)

    @property
    def keywords(self) -> dict[str, float]:
        """Each with its share, which is less for a later line."""
        ranked = reversed(list(enumerate(self.lines, start=1)))
        return {word: rank**-0.5 for rank, line in ranked for word in line.keywords}


class Query:
    """Each of its wordings is searched, and a lesson counts for the one that it matches best."""

    def __init__(
        self,
        text: str,
        embedder: Embedder | None = None,
        *,
        context: str = "",
        trigger: Trigger = None,
        failure: Mapping[str, Any] | None = None,
        place: Place | None = None,
    ) -> None:
        """`failure` is as the API has it. Without a `place`, even lessons that hold only in their project are found."""
        self.trigger, self.context, self.place = trigger, context, place
        self.vector: Vector | None = None
        """None until `embed` is called, and after it if the model cannot read the text."""
        self._embedder = embedder
        if trigger == "failure":
            failure = failure or {"lines": [gist(line) for line in text.splitlines()[::-1][:_LINES_READ]]}
            self._text, self.context = " ".join(failure["lines"][:_LINES_READ]), ""
            self._tokens = _TOKENS_OF_A_FAILURE
            wordings = [Wording.of_a_failure(failure["lines"], failure.get("values"))]
        else:
            self._text = gist(text)
            words = terms(self._text)
            self._tokens = min(_FEWEST_TOKENS + _TOKENS_PER_FILLER * sum(map(FILLER.__contains__, words)), _MOST_TOKENS)
            wordings = [Wording([Line(self._text, words, _keywords(words + compounds(self._text)))])]
            # In a long paste an error is lost among the rest, so it is also searched by itself.
            if len(self._text) > _LONG_PASTE:
                wordings.append(Wording.of_a_failure(error_lines(text)))
        self.wordings = [wording for wording in wordings if wording.keywords]

    @property
    def can_embed(self) -> bool:
        return self._embedder is not None

    def embed(self) -> None:
        """Runs the model, at most once."""
        if self._embedder:
            self.vector = self._embedder.embed_query(self._text, self.context, self._tokens)
            self._embedder = None


def _keywords(words: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in FILLER]
