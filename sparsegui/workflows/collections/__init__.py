"""Collections from files to files: classifying, selecting, searching and clustering."""
