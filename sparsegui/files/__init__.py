"""Reading and writing: images, their tags, tables and the saved-file container."""

DICTIONARY_SUFFIXES = (".sgdict", ".npy", ".mat")
