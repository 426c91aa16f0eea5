"""What every framework's recall hook starts from."""

from dataclasses import dataclass

from ._options import Context, RecallOptions
from ._recall import Recall


@dataclass(kw_only=True, eq=False, repr=False)
class Hook(RecallOptions[Context]):
    """The base of a framework's hook. It takes recall's options as keywords, and has their `Recall` in `recall`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.recall: Recall[Context] = Recall.like(self)
