"""Medical scans, from files to files."""
