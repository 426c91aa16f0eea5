"""Learns from past conversations, as the hook would have while they ran."""

import json
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from bhived import BhivedClient, BhivedConfig, StoredLesson
from bhived._client.operations import Operations
from bhived._client.projects import Place
from bhived._transport.flow import run
from bhived.learning import Learner
from bhived.recall import Ledger

from ..choice import choice_for
from ..files import write_private
from ..settings import own_path
from .moments import Moment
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

    def learns_from(self, transcript: Transcript) -> bool:
        """False if learning is off for its project, in which case it may be read at a later time."""
        return self._hive_for(transcript.folder, transcript) is not None

    def learn(self, transcript: Transcript, moments: list[Moment]) -> None:
        conversation = Ledger(conversation=transcript.id).conversation
        for moment in filter(self._is_new, moments):
            if hive := self._hive_for(moment.folder, transcript):
                on_learn, seen_at = self.lessons[_name_of(hive)].append, int(moment.time or transcript.modified)
                learner = Learner(hive, conversation, True, on_learn=on_learn, seen_at=seen_at)
                run(learner.deliver(moment.fixes))
                for failure in moment.failures:
                    run(learner.meet(failure))
                self.counts[_name_of(hive)]["fixes"] += len(moment.fixes)
        self.counts[_name_of(self._hive_for(transcript.folder, transcript))]["conversations"] += 1
        self._sizes[transcript.id] = transcript.size

    def _is_new(self, moment: Moment) -> bool:
        call = f"{moment.call_id} {moment.time}"
        is_new = call not in self._calls
        self._calls |= {call} if moment.call_id and moment.time else set()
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


def _name_of(hive: Operations | None) -> str:
    assert hive and hive.place  # noqa: PT018
    return str(hive.place.fields["name"])
