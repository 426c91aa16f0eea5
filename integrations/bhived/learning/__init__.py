"""What followed a failure: the fix that got past it, and whether a lesson worked. It needs no model.

A conversation's `Journal` is given each step. `_actions` reads a step as commands, edits and calls. `_episodes` follows
a failure until its job gets further, `_fixes` words what mattered in between, and `_advice` tells whether that was a
lesson's fix. `Learner` sends what the journal finds to the hives that may have it. Nothing here knows a host or a
framework.
"""

from bhived._steps import Edit, Remark, Step

from ._following import Followed
from ._journal import Fixed, Journal
from ._learner import Learner, wait_until_sent

__all__ = ["Edit", "Fixed", "Followed", "Journal", "Learner", "Remark", "Step", "wait_until_sent"]
