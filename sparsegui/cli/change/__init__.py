"""The `change` commands."""
