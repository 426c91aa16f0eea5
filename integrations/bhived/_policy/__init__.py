"""Decides what may be sent and to whom, and sends a lesson at most once."""
