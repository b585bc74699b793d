"""What the tab as a whole does off the GUI thread."""

from dataclasses import dataclass, replace

from sparsegui import engine
from sparsegui.arrays import Box
from sparsegui.gui.picture import Picture, picture_of
from sparsegui.workflows.metal.fields import Field


@dataclass(frozen=True)
class ShownField:
    picture: Picture
    shape: tuple[int, int]
    crop: Box
    tagged_size: float | None


def show(field: Field) -> ShownField:
    image = field.frame.refreshed().read()
    micrograph, tagged = (
        engine.prepare_micrograph(image, field.name, field.in_force()),
        engine.size_in(image.tags),
    )
    picture = replace(
        picture_of(image), pixel_size=micrograph.pixel_size, identity=field.frame.identify(image)
    )
    return ShownField(
        picture,
        micrograph.shape,
        micrograph.crop,
        tagged[0] if tagged else None,
    )
