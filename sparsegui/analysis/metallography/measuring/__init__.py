"""From the regions of a field to its figures, and from many fields to a result."""
