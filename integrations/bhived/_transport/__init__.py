"""Gets a request to a hive: one attempt, retries, connection pools, and the drivers of flows."""
