"""Learns from past conversations, as the hook would have while they ran."""

import json
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from bhived import BhivedClient, BhivedConfig, StoredLesson
from bhived._client.operations import Operations
from bhived._client.projects import Place
from bhived._transport.flow import run
from bhived.learning import Fixed, Followed, Journal, Learner
from bhived.recall import Ledger

from ..choice import choice_for
from ..events import Event
from ..files import write_private
from ..settings import own_path
from .transcript import Transcript


class History(ExitStack):
    """Use it in a `with` block, at whose end it remembers what it has read."""

    def __init__(self, trial_url: str | None = None) -> None:
        """With `trial_url`, everything is learned in that hive, and nothing is remembered."""
        super().__init__()
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """Of conversations and fixes, by the name of their project."""
        self.lessons: defaultdict[str, list[StoredLesson]] = defaultdict(list)
        self._trial_url = trial_url
        self._hives: dict[tuple[str, str], Operations | None] = {}
        self._path = Path(own_path("history.json"))
        self._sizes: dict[str, int] = {}
        self._calls: set[str] = set()  # Those that taught something. A fork of a session repeats them.
        with suppress(OSError, ValueError, LookupError, TypeError):  # Reading a transcript again does no harm.
            saved = json.loads(self._path.read_bytes())
            self._sizes, self._calls = dict(saved["sizes"]), set(saved["calls"])
        if not trial_url:
            self.callback(self._remember)

    def has_read(self, transcript: Transcript) -> bool:
        return self._sizes.get(transcript.id) == transcript.size

    def read(self, transcript: Transcript) -> bool:
        """False if learning is off for its project, in which case it may be read at a later time."""
        if not (home := self._hive_for(transcript.folder, transcript)):
            return False
        journal, conversation = Journal(), Ledger(conversation=transcript.id).conversation
        for event in transcript.events():
            followed = Followed(journal, learns=True)
            followed.take(event.steps)
            is_telling = followed.failures or followed.findings
            if is_telling and self._is_new(event) and (hive := self._hive_for(event.folder, transcript)):
                self._send(followed, hive, conversation, int(event.time or transcript.modified))
        self.counts[_name_of(home)]["conversations"] += 1
        self._sizes[transcript.id] = transcript.size
        return True

    def _send(self, followed: Followed, hive: Operations, conversation: str, moment: int) -> None:
        name = _name_of(hive)
        learner = Learner(hive, conversation, True, on_learn=self.lessons[name].append, seen_at=moment)
        fixes = [finding for finding in followed.findings if isinstance(finding, Fixed)]
        run(learner.deliver(fixes))
        for failure in followed.failures:
            run(learner.meet(failure))
        self.counts[name]["fixes"] += len(fixes)

    def _is_new(self, event: Event) -> bool:
        call = f"{event.call_id} {event.time}"
        is_new = call not in self._calls
        self._calls |= {call} if event.call_id and event.time else set()
        return is_new

    def _hive_for(self, folder: str, transcript: Transcript) -> Operations | None:
        key = folder or transcript.folder, transcript.folder
        if key not in self._hives:
            self._hives[key] = None
            if (choice := choice_for(key[0], session=key[1])).learns:
                client = BhivedClient(config=BhivedConfig(api_url=self._trial_url or choice.private_url))
                self._hives[key] = hive = client.operations.within(Place(Place.of(choice.project).fields))
                self.callback(hive.close)
                run(hive.read_plan())  # Learning is quiet about a hive that it cannot open, and this is not.
        return self._hives[key]

    def _remember(self) -> None:
        write_private(self._path, json.dumps({"sizes": self._sizes, "calls": sorted(self._calls)}))


def _name_of(hive: Operations) -> str:
    assert hive.place
    return str(hive.place.fields["name"])
