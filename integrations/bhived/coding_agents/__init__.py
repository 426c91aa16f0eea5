"""Connects coding agents ("hosts") such as Claude Code: setup, the hook, and the helper process behind it.

A host starts the hook for every prompt and every command, so the hook has to start quickly. It imports `choice`,
`saved`, `settings` and `helper_link`, and while no helper is running also `events` and `host_details`. These modules
avoid slow imports: pathlib alone would make the hook a quarter slower. The rest runs in the helper, or in setup.
"""
