"""The blocking and the async client, and the operations that both run."""
