"""The `classify`, `select`, `search` and `cluster` commands. They import the engine on running."""
