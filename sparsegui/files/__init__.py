"""Reading and writing: images, their tags, tables and the saved-file container."""

from pathlib import Path

Key = tuple[Path, int]  # an image file, and the page in it

DICTIONARY_SUFFIXES = (".sgdict", ".npy", ".mat")
MODEL_SUFFIX = ".sgmodel"
CLASSIFIER = "classifier"  # the kind of a model file
INDEX_SUFFIX = ".sgindex"
DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".mat", ".npz")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts")
PROJECT_SUFFIX = ".sgproj"
TABLE_SUFFIXES = (".csv", ".tsv")
BUNDLED_DICTIONARIES = {
    f"{name} (bundled)": name.lower() for name in ("General", "Edge", "Texture", "DCT")
}
PASTED_PREFIX = "sparsegui-pasted-"  # of the temporary folder for pasted images
