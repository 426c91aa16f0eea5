"""A table of bounded size, for state that lives as long as the process."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

from bhived._core import process

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Recent(Generic[K, V]):
    """A thread-safe table of at most `size` entries, which forgets the least recently used."""

    def __init__(self, size: int) -> None:
        self._size = max(size, 0)
        self._entries: OrderedDict[K, V] = OrderedDict()

    def get(self, key: K) -> V | None:
        with process.lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: K, value: V) -> V:
        """Returns the value."""
        with process.lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return value

    def setdefault(self, key: K, default: V) -> V:
        """The value under the key, which becomes `default` if there is none."""
        with process.lock:
            return self.put(key, self._entries.get(key, default))

    def forget(self, key: K) -> None:
        with process.lock:
            self._entries.pop(key, None)
