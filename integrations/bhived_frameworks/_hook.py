"""What every framework's recall hook starts from."""

from dataclasses import dataclass
from typing import TypeVar

from bhived.recall import Recall, RecallOptions

Context = TypeVar("Context")


@dataclass(kw_only=True, eq=False, repr=False)
class Hook(RecallOptions[Context]):
    """Takes recall's options as keywords, and holds the `Recall` that they describe."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.recall: Recall[Context] = Recall.like(self)
