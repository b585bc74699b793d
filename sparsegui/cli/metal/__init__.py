"""The `metal` commands."""
