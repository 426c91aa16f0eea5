"""Which project a folder belongs to. The client and the hive both ask, so this lies below both.

A project is a git repository, known by its remote, or else by its first commit. Outside git it is the folder. So its
worktrees, its clones and its moves are one project.

A coding agent's hook asks at every command. So git's files are read directly, and slow modules are imported late.
"""

import os
import re
from _blake2 import blake2b

_MOST_CLONES_OF_CLONES = 8
_REMOTE_URL = r'(?ims)^\s*\[remote "([^"\n]+)"\](?:(?!^\s*\[).)*?\burl\s*=\s*"?([^"\s]+)'
# `https://user:password@host:port/path?query`, and ssh's `user@host:path`.
_ADDRESS = r"(?:[a-z][\w+]*://(?:.*@)?([^/:]+)(?::\d*)?|(?:[^/]*@)?([^/:\\]{2,}):(?!//))/*([^?#]*)"
# What some forges put into only one of a repository's addresses.
_NOT_IN_EVERY_ADDRESS = r"^(?:ssh|www)\.|/(?:v3|_git|scm)(?=/)|(?:\.git)?/*$"


class Project:
    """The project of a folder, which need not exist."""

    def __init__(self, path: "str | os.PathLike[str]") -> None:
        self.path = os.path.realpath(os.path.expanduser(path))
        self.root, self._git_folder = _repository_of(self.path)
        """`root` is the top of this worktree, or outside git the folder itself."""
        self.remote = _remote(self._git_folder) if self._git_folder else None
        """Such as `github.com/acme/app`, whichever way it was cloned. It never holds a credential."""

    def __repr__(self) -> str:
        return f"Project({self.path!r})"

    @property
    def is_repository(self) -> bool:
        return self._git_folder is not None

    @property
    def id(self) -> str:
        return _id("remote", self.remote) if self.remote else self.ids[0]

    @property
    def ids(self) -> list[str]:
        """Its id, and then those that it had before it got a remote and before its first commit."""
        commit = _first_commit(self._git_folder) if self._git_folder else None
        known_by = {"remote": self.remote, "commit": commit, "folder": self._main_worktree}
        return [_id(kind, value) for kind, value in known_by.items() if value]

    @property
    def name(self) -> str:
        """For people. Two projects may share one."""
        if self.remote:
            return self.remote.partition("/")[2][-100:]
        return os.path.basename(self._main_worktree)[-100:] or self.root

    @property
    def folder(self) -> str:
        """Where the path lies in the project, such as `services/api`. It is empty at the top."""
        return self.path[len(self.root) :].strip(os.sep).replace(os.sep, "/")

    def fields(self) -> dict[str, object]:
        """As the API's `Project` has it."""
        first, *earlier = self.ids
        return {"id": first, "name": self.name, "folder": self.folder, "earlier_ids": earlier}

    @property
    def _main_worktree(self) -> str:
        parent, name = os.path.split(self._git_folder or "")
        return parent if name == ".git" else self.root


def named_project(name: str) -> dict[str, object]:
    """The fields of a project that is known only by name. A remote's URL names the same project as its clones do."""
    remote = normalised_remote(name) if re.search("@|://", name) else None
    is_remote = remote or re.match(r"[\w-]+(\.[\w-]+)+/", name)
    remote = remote or name.strip().lower()
    return {"id": _id("remote", remote), "name": remote.partition("/")[2] if is_remote else name.strip()}


def normalised_remote(url: str) -> str | None:
    """None for a path on this machine."""
    address = re.match(_ADDRESS, url.strip(), re.IGNORECASE)
    if not address or url.startswith("file:"):
        return None
    return re.sub(_NOT_IN_EVERY_ADDRESS, "", f"{address[1] or address[2]}/{address[3]}".lower())


def _id(kind: str, value: str) -> str:
    return blake2b(os.fsencode(f"{kind} {value}"), digest_size=8).hexdigest()


def _repository_of(path: str) -> tuple[str, str | None]:
    """The top of the worktree, and the git folder that all its worktrees share."""
    top = path
    while True:
        git = os.path.join(top, ".git")
        if not os.path.isdir(git):  # In a worktree or a submodule it is a file that names the folder.
            git = os.path.join(top, _read(git).removeprefix("gitdir:").strip() or ".git")
        if os.path.isfile(os.path.join(git, "HEAD")):
            return top, os.path.realpath(os.path.join(git, _read(os.path.join(git, "commondir")).strip()))
        if top == (top := os.path.dirname(top)):
            return path, None


def _remote(git_folder: str) -> str | None:
    """`origin`, or else the first. A clone of a folder on this machine has the remote of that folder."""
    for _ in range(_MOST_CLONES_OF_CLONES):
        urls = re.findall(_REMOTE_URL, _read(os.path.join(git_folder, "config")))
        if not urls:
            break
        url = dict(urls).get("origin", urls[0][1])
        if remote := normalised_remote(url):
            return remote
        source = os.path.join(os.path.dirname(git_folder), url.removeprefix("file://"))
        git_folder = os.path.join(source, ".git") if os.path.isdir(os.path.join(source, ".git")) else source
    return None


def _first_commit(git_folder: str) -> str | None:
    """Only git can tell, and it is slow to start. So its answer is kept in the git folder, which moves with it."""
    kept = os.path.join(git_folder, "bhived-first-commit")
    if commit := _read(kept):
        return commit
    heads = os.path.join(git_folder, "refs", "heads")
    if not os.path.exists(os.path.join(git_folder, "packed-refs")) and os.path.isdir(heads) and not os.listdir(heads):
        return None  # Nothing was committed yet.
    import subprocess
    from contextlib import suppress

    command = ["git", f"--git-dir={git_folder}", "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"]
    with suppress(OSError):
        commit = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout.strip()
        if commit:
            with open(draft := f"{kept}.{os.urandom(4).hex()}", "w") as file:
                file.write(commit)
            os.replace(draft, kept)
    return commit or None


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1 << 20))
    except OSError:
        return ""
