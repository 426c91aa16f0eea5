"""Adds our hooks, MCP server and skill to a host's files, checks them, and takes them out again."""
