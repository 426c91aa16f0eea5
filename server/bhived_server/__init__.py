"""The hive: a bhived server for tests, for one process, or for a team."""
