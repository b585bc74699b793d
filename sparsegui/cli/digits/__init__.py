"""The `digits` commands."""
