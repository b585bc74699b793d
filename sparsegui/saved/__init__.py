"""What users save: the container, the table of kinds, and how each kind lies in a file."""
