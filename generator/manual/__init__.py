"""The two reference pages in `docs/`, which are written from the code."""
