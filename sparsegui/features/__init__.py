"""Plain image measurements and filters that the jobs share."""
