"""Change from files to files."""
