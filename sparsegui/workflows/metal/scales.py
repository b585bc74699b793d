"""Which other fields a pixel size that was set on one also holds for."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from skimage.segmentation import clear_border

from sparsegui.analysis.metallography.micrograph import prepare_micrograph
from sparsegui.arrays import Array, full_scale, window_of
from sparsegui.errors import InputError
from sparsegui.progress import Progress, reporting
from sparsegui.workflows.metal.fields import Field

OTHER_INK, STRAY_PIXELS = 0.3, 3  # of the full scale; a digit that differs is dozens of pixels


def unscaled_like(field: Field, others: Sequence[Field], progress: Progress) -> list[Field]:
    """The `others` of a field's folder and size that have no pixel size, and its scale bar or none.

    Bars of one length may stand for different lengths, so their print must be the same too.
    """
    folder, like = field.key[0].parent, []
    rest = [at for at in others if at.key != field.key and at.key[0].parent == folder]
    rest = [each for each in rest if not each.in_force().pixel_size]
    if not rest:
        return []
    shape, bar, _ = _look(field)
    for each in reporting(rest, progress, "Comparing scales"):
        with suppress(InputError):  # which measuring it will report
            own_shape, own_bar, scaled = _look(each)
            if own_shape == shape and not scaled and _same(bar, own_bar):
                like.append(each)
    return like


def bars_unlike(fields: Sequence[Field]) -> dict[Field, str]:
    """A sentence for each field whose bar is as long as an earlier one's, but has another label."""
    first, unlike = dict[tuple[object, ...], tuple[Field, Array]](), {}
    for each in fields:
        shape, bar, _ = _look(each)
        if bar is not None:
            known, known_bar = first.setdefault((shape, bar.shape), (each, bar))
            if not _same(known_bar, bar):
                unlike[each] = f"{each.name}: its scale bar has another label than {known.name}'s."
    return unlike


def _look(field: Field) -> tuple[tuple[int, ...], Array | None, bool]:
    """Its shape, how unlike its bar each pixel around that is, and whether it has a scale."""
    image = field.frame.refreshed().read()
    micrograph = prepare_micrograph(image, field.name)
    away = None
    if bar := micrograph.annotations.bar:
        pixels, (x, y) = np.atleast_3d(image.pixels), np.add(bar.start, bar.end).astype(int) // 2
        away = abs(pixels[window_of(bar.box)] - pixels[y, x].astype(float)).max(axis=2)
        away /= full_scale(pixels.dtype)
    return micrograph.shape, away, micrograph.pixel_size is not None


def _same(first: Array | None, second: Array | None) -> bool:
    if first is None or second is None or first.shape != second.shape:
        return first is second
    # What runs out of the box is the specimen's.
    printed = np.logical_or(*(clear_border(each < OTHER_INK) for each in (first, second)))
    return int(np.count_nonzero(printed & (abs(first - second) > OTHER_INK))) <= STRAY_PIXELS
