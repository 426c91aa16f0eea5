"""The hive's edge: the contract, the table of handlers, and the served and the embedded adapter."""
