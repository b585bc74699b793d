"""The `classify`, `select`, `search` and `cluster` commands."""
