"""Image files. One module reads and writes each family of formats."""

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm", ".dcm")

UNLABELLED = 255  # in an array of class numbers
MOST_LABELS = 24  # as many as there are class colours
