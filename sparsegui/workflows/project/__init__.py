"""Projects: the whole workbench in one file."""
