"""What a live hive has taken away, and a restore must not give back: keys, rights, sign-ins and purged lessons."""

from typing import get_args

from sqlalchemy import Connection, select

from bhived_server.storage.tables import keys, people, purges, sessions
from bhived_spec import Role


class Withdrawals:
    def __init__(self, live: Connection) -> None:
        self._keys = live.execute(select(keys)).all()
        self._removed = live.execute(select(people).where(people.c.removed_at.is_not(None))).all()
        self._sessions = set(live.scalars(select(sessions.c.digest)))
        self._purges = set(live.execute(select(purges)))

    def uphold(self, restored: Connection) -> set[str]:
        """Returns the digests of what was purged after the backup was made, which is still to be erased."""
        saved_keys = {key.id: key for key in restored.execute(select(keys))}
        for key in self._keys:
            if saved := saved_keys.get(key.id):
                narrower = {
                    "role": min(key.role, saved.role, key=get_args(Role).index),
                    "reads": [team for team in saved.reads if team in key.reads],
                    "expires_at": min(filter(None, (key.expires_at, saved.expires_at)), default=None),
                    "revoked_at": saved.revoked_at or key.revoked_at,
                }
                restored.execute(keys.update().filter_by(id=key.id).values(narrower))
                restored.execute(
                    sessions.delete().filter_by(key_id=key.id).where(sessions.c.digest.not_in(self._sessions))
                )
            elif key.revoked_at:  # A later restore, of a newer backup, must know of it too.
                restored.execute(keys.insert(), key._asdict())
        for person in self._removed:
            restored.execute(people.delete().filter_by(team=person.team, author=person.author))
            restored.execute(people.insert(), person._asdict())
        later = self._purges - set(restored.execute(select(purges)))
        for purge in later:
            restored.execute(purges.insert(), purge._asdict())
        return {purge.digest for purge in later}
