"""From the entries of a page to tables of numbers."""
