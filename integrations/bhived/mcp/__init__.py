"""bhived's tools over the Model Context Protocol: for `bhived mcp`, `bhived-mcp` and a served hive's `/mcp`."""
