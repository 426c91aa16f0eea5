"""Connects coding agents ("hosts") such as Claude Code: setup, the hook, and the helper process behind it.

A host starts the hook for every prompt and every command. So `hook`, and the two modules that it imports, `settings`
and `helper_link`, use only the quickest parts of the standard library. So do `quiet_events` and `events`, which it
imports when no helper is running. The rest runs in the helper, or in setup.
"""
