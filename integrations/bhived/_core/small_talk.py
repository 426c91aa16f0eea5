"""Replies that name nothing to search for, such as "still failing, same error"."""

import re

# A reply made of these words alone points back at the conversation. It would match lessons by its small talk.
_SMALL_TALK = frozenset(
    """a about after again ahead all also an and any anything are as at be before broke broken but can cannot change
    changed continue could crash crashes crashing d did didn do does doesn don done else error errors exact exactly
    fail failed failing fails failure fix fixed for from get getting gives go going good got great had happening happens
    has have hello help helped here hi hm hmm how i idea ideas in is isn issue it just keep keeps like ll look looks
    luck m me message more much my next no nope not nothing now of ok okay on once one other persists please problem
    proceed re really result retry s same see seeing should so some something sorry still sure t thank thanks that the
    then there thing this though time to too tried try trying unfortunately ve very was we well what why with won work
    worked working works wrong yeah yes yet you your""".split()  # noqa: SIM905
)
_LONGEST_SMALL_TALK = 200


def is_small_talk(text: str) -> bool:
    return len(text) <= _LONGEST_SMALL_TALK and _SMALL_TALK.issuperset(re.findall(r"\w+", text.lower()))
