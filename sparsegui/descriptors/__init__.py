"""Pictures as vectors of numbers, to compare and classify."""

COLUMNS = "columns"  # the one description that a table's rows have


DESCRIBED_AS = {
    "pixels": "Pixels",
    "lighting": "Pixels, light evened out",
    "texture": "Texture",
    "local": "Local descriptors",
    "turned": "Local descriptors, any way up",
}
