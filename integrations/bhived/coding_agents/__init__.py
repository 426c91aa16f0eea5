"""Connects coding agents ("hosts") such as Claude Code: setup, the hook, and the helper process behind it.

A host starts the hook for every prompt and every command. So `hook`, and `choice`, `saved`, `settings` and
`helper_link`, which it imports, use only the quickest parts of the standard library. So do `events` and `host_details`,
which it imports when no helper is running. The rest runs in the helper, or in setup.
"""
