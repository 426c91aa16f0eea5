"""One connection pool, or one open hive, per destination. All clients and keys of a process share it.

Pools are bare httpx transports. These follow no redirect and keep no cookie, so nothing passes from one
key's request to another's. They are blocking even under the async client, whose requests run on threads,
because an async pool dies with the event loop that it was first used on.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable
from weakref import WeakSet

import httpx

from bhived._core import process
from bhived._core.settings import BhivedConfig
from bhived._transport.opening import open_transport

_MOST_KEPT_IDLE = 16


class _Pool:
    def __init__(self) -> None:
        self.users: WeakSet[object] = WeakSet()
        self.lock = threading.Lock()
        self.transport: httpx.BaseTransport | None = None

    def close_if_unused(self) -> None:
        with self.lock:
            if self.transport is not None and not self.users:
                self.transport.close()
                self.transport = None


_pools: defaultdict[Hashable, _Pool] = defaultdict(_Pool)
_inherited: list[object] = []


def transport_for(user: object, config: BhivedConfig, destination: str) -> httpx.BaseTransport:
    """The shared transport, which stays open while `user` exists and has not released it."""
    pool = _pool(config, destination)
    with pool.lock:
        pool.users.add(user)
        pool.transport = pool.transport or open_transport(config, destination)
        return pool.transport


def release(user: object, config: BhivedConfig, destination: str) -> None:
    pool = _pool(config, destination)
    pool.users.discard(user)
    pool.close_if_unused()


def _pool(config: BhivedConfig, destination: str) -> _Pool:
    key = destination, config.ca_file, config.team
    if key not in _pools:
        # A pool outlives its clients, for the sake of the next one, but only the newest few do.
        for older in list(_pools.values())[:-_MOST_KEPT_IDLE]:
            older.close_if_unused()
    with process.lock:
        return _pools[key]


def _start_afresh() -> None:
    _inherited.extend(_pools.values())  # Still the parent's sockets and files, so they must not be closed from here.
    _pools.clear()


process.after_fork(_start_afresh)
