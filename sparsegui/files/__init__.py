"""Reading and writing: images, their tags, tables and reports."""

DICTIONARY_SUFFIXES = (".sgdict", ".npy", ".mat")
MATRIX_SUFFIXES = (".mat", ".npz")
DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx", *MATRIX_SUFFIXES)
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
PASTED_PREFIX = "sparsegui-pasted-"  # of the temporary folder for pasted images
