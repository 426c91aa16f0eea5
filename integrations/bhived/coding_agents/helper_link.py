"""Finds the helper process for a session, starts it if need be, and asks it one question.

A helper serves one set of hives, and its socket is named after a digest of their settings. So sessions and projects
that agree share a helper, and those that differ can never be given each other's hive or key.
"""

import _socket  # This and `_blake2` stand in for `socket` and `hashlib`, which would slow the hook by a third.
import json
import os
import sys
from _blake2 import blake2b

from .settings import LEARN, LOCAL_ONLY, NOTICES, OFF, SHARE_LEARNED, Settings, own_path, without

_NETWORK_VARIABLES = "_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"
_SENT_WITH_EACH_EVENT = LEARN, LOCAL_ONLY, NOTICES, OFF, SHARE_LEARNED
_LONGEST_SOCKET_PATH = 100


class NoHelperError(OSError):
    """No helper can be reached or started here. Nothing was sent."""


def sockets_folder() -> str:
    return own_path("helpers")


class HelperLink:
    def __init__(self, settings: Settings) -> None:
        self.settings = without(settings, *_SENT_WITH_EACH_EVENT)

    @property
    def may_be_running(self) -> bool:
        return os.name == "posix" and os.path.exists(self.socket_path())

    def ask(self, question: dict[str, object], timeout: float, waits: bool = True) -> object:
        connection = self.connect(timeout)
        try:
            connection.sendall(json.dumps(question).encode())
            connection.shutdown(_socket.SHUT_WR)
            return json.loads(b"".join(iter(lambda: connection.recv(1 << 16), b""))) if waits else None
        except ValueError:
            raise ConnectionResetError("the helper process ended before it had answered") from None
        finally:
            connection.close()

    def connect(self, timeout: float) -> _socket.socket:
        if os.name != "posix":
            raise NoHelperError("the helper process needs Unix sockets")
        try:
            folder = _open_private(sockets_folder())
            try:
                return self._connect_in(folder, timeout)
            finally:
                os.close(folder)  # This also releases the lock on it.
        except OSError as error:
            raise NoHelperError(f"the helper process cannot start: {error}") from None

    def socket_path(self) -> str:
        """The name changes with everything that could change an answer, including an upgrade of this package."""
        installed = os.stat(__file__)
        facts = [os.uname().nodename, sys.executable, installed.st_ino, installed.st_mtime_ns]
        facts += [sorted(self.settings.items()), _stored_login(), self._network_variables()]
        return os.path.join(sockets_folder(), f"{blake2b(ascii(facts).encode(), digest_size=10).hexdigest()}.sock")

    def _network_variables(self) -> list[tuple[str, str]]:
        urls = [value for name, value in self.settings.items() if name.endswith("_URL")]
        if "BHIVED_API_URL" in self.settings and all(url.startswith("sqlite:") for url in urls):
            return []
        names = (name for name in os.environ if name.upper().endswith(_NETWORK_VARIABLES) or name.startswith("PG"))
        return sorted((name, os.environ[name]) for name in names)

    def _connect_in(self, folder: int, timeout: float) -> _socket.socket:
        path = address = self.socket_path()
        if len(os.fsencode(path)) > _LONGEST_SOCKET_PATH:
            address = f"/proc/self/fd/{folder}/{os.path.basename(path)}"
        if connection := _try_to_connect(address, timeout):
            return connection
        import fcntl

        fcntl.flock(folder, fcntl.LOCK_EX)  # Hooks run in parallel, and only one of them should start the helper.
        if connection := _try_to_connect(address, timeout):
            return connection
        self._start(address, path)
        if connection := _try_to_connect(address, timeout):
            return connection
        raise OSError(f"it ended at once; see {own_path('helper.log')}")

    def _start(self, address: str, path: str) -> None:
        """The socket is made here and handed over, so that questions can queue while the helper loads."""
        if os.path.lexists(path):
            os.unlink(path)
        others = {name: value for name, value in os.environ.items() if not name.startswith("BHIVED_")}
        listener = _socket.socket(_socket.AF_UNIX)
        try:
            listener.bind(address)
            os.chmod(path, 0o600)
            listener.listen(128)
            # -P: a project's own json.py must not be imported. `&`: the helper must outlive whoever started it.
            helper = [sys.executable, "-P", "-m", f"{__package__}.helper", "3", path]
            files = [
                (os.POSIX_SPAWN_DUP2, listener.fileno(), 3),
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 1, own_path("helper.log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
                (os.POSIX_SPAWN_DUP2, 1, 2),
            ]
            shell = ["sh", "-c", 'cd /; "$@" &', "sh", *helper]  # Not through `subprocess`, which is slow to import.
            os.waitpid(os.posix_spawn("/bin/sh", shell, others | self.settings, file_actions=files, setsid=True), 0)
        finally:
            listener.close()

    def dismiss(self) -> None:
        """A helper whose socket is gone exits, and the next question starts a new one."""
        os.unlink(self.socket_path())


def _stored_login() -> bytes:
    try:
        with open(own_path("config.json"), "rb") as file:
            return file.read()
    except OSError:
        return b""


def _open_private(path: str) -> int:
    """Opens a folder that only this user can enter."""
    if not os.path.isdir(path):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.stat(path)
    if status.st_uid != os.getuid():
        raise PermissionError(f"{path} belongs to another user")
    if status.st_mode & 0o077:
        os.chmod(path, 0o700)
    return os.open(path, os.O_RDONLY)


def _try_to_connect(address: str, timeout: float) -> _socket.socket | None:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        connection.connect(address)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    return connection
