"""Where the pretrained weights are kept. Imports nothing heavy: the window asks at its start."""

import os
from pathlib import Path

from platformdirs import user_data_path

from sparsegui.bundled import resource
from sparsegui.errors import InputError

FILE = "dinov2-small.safetensors"
HOW_TO_GET = "choose Help > Get the pretrained descriptor, or run “sparsegui models fetch”"


def own_weights() -> Path:
    """Where a fetch puts them."""
    chosen = os.environ.get("SPARSEGUI_MODELS")
    return Path(chosen or user_data_path("sparsegui", appauthor=False) / "models") / FILE


def weights_file() -> Path | None:
    """The user's, or else those that an installer brought."""
    return next(filter(Path.is_file, (own_weights(), resource("models", FILE))), None)


def has_weights() -> bool:
    return weights_file() is not None


def require_weights(needer: str = "This") -> Path:
    if (path := weights_file()) is None:
        raise InputError(
            f"{needer} needs the pretrained descriptor, which is not on this computer; "
            f"{HOW_TO_GET}."
        )
    return path
