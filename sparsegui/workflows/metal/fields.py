"""A field of view: one page of an image file, with the user's crop and scale."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparsegui.files import Key
from sparsegui.files.folders import folded
from sparsegui.files.provenance import frame_source
from sparsegui.metallography.adjustment import Adjustment

if TYPE_CHECKING:
    from sparsegui.files.images.reader import ImageRef
    from sparsegui.metallography.micrograph import Micrograph


MAP_ENDING = "_phases.png"


@dataclass(frozen=True)
class Field:
    """The window makes these too, so the decoders are imported only on use."""

    frame: "ImageRef"
    adjustment: Adjustment = field(default_factory=Adjustment)

    @classmethod
    def at(cls, key: Key, adjustment: Adjustment | None = None) -> "Field":
        from sparsegui.files.images.reader import frame_at

        return cls(frame_at(*key), adjustment or Adjustment())

    @property
    def key(self) -> Key:
        return self.frame.key

    @property
    def name(self) -> str:
        return self.frame.name

    def source(self) -> dict[str, Any]:
        """For an export's provenance."""
        by_hand = {name: value for name, value in asdict(self.adjustment).items() if value}
        return frame_source(self.frame) | by_hand

    def refreshed(self) -> "Field":
        """Equal to any other of the same page, as the file now is, and the same adjustment."""
        return replace(self, frame=replace(self.frame, path=self.key[0]).refreshed())

    def load(self) -> "Micrograph":
        from sparsegui.metallography.micrograph import prepare

        return prepare(self.frame.refreshed().read(), self.name, self.adjustment)


def label_paths(fields: Sequence[Field], folder: Path) -> dict[Field, Path]:
    """Where each field's label image goes. No two share a name."""
    paths: dict[str, Path] = {}
    for each in fields:
        page = f"_page{each.frame.pages[0] + 1}" if each.frame.frames_in_file > 1 else ""
        stem = each.frame.path.stem + page
        stem = f"{each.name.split('/')[0]}_{stem}" if "/" in each.name else stem
        names = (
            f"{stem}{f'_{copy}' * (copy > 1)}{MAP_ENDING}" for copy in range(1, len(fields) + 1)
        )
        name = next(name for name in names if folded(name) not in paths)
        paths[folded(name)] = folder / name
    return dict(zip(fields, paths.values(), strict=True))
