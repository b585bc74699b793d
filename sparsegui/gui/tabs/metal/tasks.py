"""What the tab as a whole does off the GUI thread, where this is also first imported."""

from dataclasses import dataclass, replace

from sparsegui.arrays import Box
from sparsegui.files.access import digest_of
from sparsegui.gui.picture import picture_of
from sparsegui.gui.widgets.picture_item import Picture
from sparsegui.metallography.micrograph import prepare, size_in
from sparsegui.workflows.metal.fields import Field


@dataclass(frozen=True)
class Shown:
    picture: Picture
    shape: tuple[int, int]
    crop: Box
    tagged_size: float | None
    digest: str


def show(field: Field) -> Shown:
    image = field.frame.refreshed().read()
    micrograph, tagged = prepare(image, field.name, field.adjustment), size_in(image.tags)
    picture = replace(picture_of(image), pixel_size=micrograph.pixel_size)
    return Shown(
        picture,
        micrograph.shape,
        micrograph.crop,
        tagged[0] if tagged else None,
        digest_of(field.frame.path),
    )
