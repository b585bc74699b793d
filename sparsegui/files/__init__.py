"""Reading and writing: images, their tags, tables and the saved-file container."""

DICTIONARY_SUFFIXES = (".sgdict", ".npy", ".mat")
MODEL_SUFFIX = ".sgmodel"
TABLE_SUFFIXES = (".csv", ".tsv")
PASTED_PREFIX = "sparsegui-pasted-"  # of the temporary folder for pasted images
