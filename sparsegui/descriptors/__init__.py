"""Pictures as vectors of numbers, to compare and classify."""

from sparsegui.descriptors.pretrained.weights import has_weights

COLUMNS = "columns"  # the one description that a table's rows have
PRETRAINED = "pretrained"

DESCRIBED_AS = {
    PRETRAINED: "Pretrained descriptor",
    "pixels": "Pixels",
    "lighting": "Pixels, light evened out",
    "texture": "Texture",
    "local": "Details",
    "turned": "Details, any way up",
}


def kinds_to_try(choice: str) -> list[str]:
    """For `auto`, all that this computer can make."""
    usable = [kind for kind in DESCRIBED_AS if kind != PRETRAINED or has_weights()]
    return usable if choice == "auto" else [choice]
