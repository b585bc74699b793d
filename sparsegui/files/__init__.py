"""Reading and writing: images, their tags, tables and reports."""

DICTIONARY_SUFFIXES = (".sgdict", ".npy", ".mat")
DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".mat", ".npz")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts")
TABLE_SUFFIXES = (".csv", ".tsv")
PASTED_PREFIX = "sparsegui-pasted-"  # of the temporary folder for pasted images
