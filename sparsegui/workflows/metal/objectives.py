"""The pixel sizes of a microscope's objectives, saved by name for the window and the command."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from platformdirs import user_config_path

from sparsegui.errors import InputError, require
from sparsegui.files.access import reading
from sparsegui.files.outputs import make_folder, replacing
from sparsegui.imaging.image import is_plausible
from sparsegui.names import counting_key
from sparsegui.saved.kinds import DAMAGE
from sparsegui.saved.values import typed


@dataclass(frozen=True)
class Objective:
    """`width` is that of the picture that it was calibrated on."""

    pixel_size: float
    width: int

    def __post_init__(self) -> None:
        require(is_plausible(self.pixel_size), "a pixel size is impossible")

    def misfit(self, name: str, image: str, width: int) -> str:
        """Why it may not hold for an image, if so: a camera that bins has larger pixels."""
        return (
            ""
            if width == self.width
            else f"“{name}” was calibrated on pictures {self.width} pixels wide, and {image} has "
            f"{width}. Its pixel size holds only if the picture was cropped, and not resized."
        )


def objectives_path() -> Path:
    return user_config_path("sparsegui", appauthor=False) / "objectives.json"


def load_objectives() -> dict[str, Objective]:
    if not (path := objectives_path()).exists():
        return {}
    with reading(path, "list of objectives") as stream:
        try:
            return typed(dict[str, Objective], json.load(stream))
        except DAMAGE as error:
            raise InputError("this list of objectives is damaged; mend or delete it.") from error


def save_objective(name: str, objective: Objective | None) -> None:
    """Save an objective under a name. None forgets it."""
    known = load_objectives() | {name: objective}
    kept = {at: asdict(each) for at in sorted(known, key=counting_key) if (each := known[at])}
    make_folder(objectives_path().parent)
    with replacing(objectives_path()) as stream:
        stream.write(json.dumps(kept, indent=1, ensure_ascii=False).encode())
