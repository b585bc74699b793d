"""Phase maps, as `sparsegui metal train-map` learns and `sparsegui metal map` applies them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sparsegui.analysis.metallography.mapping import phase_map
from sparsegui.analysis.metallography.mapping.tiles import Tiles
from sparsegui.analysis.metallography.measuring.measurement import phase_fractions
from sparsegui.analysis.metallography.settings import MapSettings
from sparsegui.api.labels import LabelsLike, work_of
from sparsegui.api.micrographs import checked_adjustment, micrograph_of
from sparsegui.api.outputs import checked_output
from sparsegui.api.pictures import ImageLike, PathLike, path_of
from sparsegui.arrays import Array, Box
from sparsegui.errors import InputError
from sparsegui.progress import Progress, silent, span
from sparsegui.saved.kinds import MODEL_SUFFIX
from sparsegui.workflows.metal.study import PhaseStudy, trained_study


@dataclass(frozen=True)
class PhaseMapper:
    """A phase model with the labels that it was learned from. Pass it to `map_phases`."""

    _study: PhaseStudy = field(repr=False)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a .sgmodel file for the window, the command or `map_phases`."""
        output, work = checked_output(path, overwrite, MODEL_SUFFIX), self._study.work
        # Arrays have only a name, which would be saved as a path into the current folder.
        beside = {key: (output.resolve().parent / key[0], key[1]) for key in work.painting.layers}
        PhaseStudy(replace(work.moved(beside), model=self._study.validated_model())).save(output)


@dataclass(frozen=True, eq=False)
class MappedPhases:
    """`labels` (H×W, uint8) index the `phases`, and are 255 where a part was left out.

    `doubt` (H×W) runs from 0, where one phase is certain, to 255, where two are equally likely.
    `unlike` says that the image is unlike the labelled ones, so that its map needs checking.
    """

    labels: Array = field(repr=False)
    phases: tuple[str, ...]
    fractions: dict[str, float]
    doubt: Array = field(repr=False)
    unlike: bool
    used: str
    notes: list[str]
    model: PhaseMapper = field(repr=False)


def map_phases(
    image: ImageLike,
    model: PathLike | PhaseMapper | None = None,
    *,
    labels: LabelsLike | None = None,
    examples: Iterable[tuple[ImageLike, LabelsLike]] | None = None,
    unlabelled: int | str | None = None,
    pixel_size: float | None = None,
    crop: Box | None = None,
    texture: str = "fine",
    even_light: bool = True,
    pretrained: bool = True,
    progress: Progress = silent,
) -> MappedPhases:
    """Give each pixel of a micrograph its phase. It is a file, an `Image`, or H×W or H×W×C.

    Either apply a `model`, which is a saved one's path or an earlier result's, or learn one from
    `labels` on this image, from `examples` of other images with their labels, or from both.

    Labels are a label image's path, an H×W array of whole numbers, or a boolean H×W mask by phase
    name. A few strokes will do: negative and masked pixels, and those of the value `unlabelled`,
    have no phase. `pixel_size` (µm) holds for the examples too, and `crop` for `image` alone.
    """
    settings, pairs = MapSettings(texture, even_light, pretrained), _pairs(examples)
    pairs += [] if labels is None else [(image, labels)]
    if (model is None) == (not pairs):
        raise InputError("Give either a model, or labels or examples to learn one from.")
    if model is not None and (settings != MapSettings() or unlabelled is not None):
        raise InputError("A model keeps the settings that it was learned with; give no others.")
    micrograph = micrograph_of(image, pixel_size, crop)
    if model is None:
        adjustment = checked_adjustment(pixel_size)
        work = work_of(pairs, adjustment, settings, unlabelled, span(progress, 0, 0.1))
        model = PhaseMapper(PhaseStudy(work))
    elif not isinstance(model, PhaseMapper):
        model = PhaseMapper(trained_study(path_of(model, "a phase model"), span(progress, 0, 0.1)))
    learned = model._study.model(span(progress, 0.1, 0.7))
    tiles = Tiles(micrograph, learned.reduction_for(micrograph), learned.settings.even_light)
    found = phase_map.map_phases(tiles, learned, span(progress, 0.7, 1))
    return MappedPhases(
        found.labels,
        learned.names,
        phase_fractions(found.labels, learned.names),
        found.doubt,
        found.unlike,
        learned.used,
        found.doubts(micrograph.name) + learned.doubts_about(micrograph),
        model,
    )


def _pairs(
    examples: Iterable[tuple[ImageLike, LabelsLike]] | None,
) -> list[tuple[ImageLike, LabelsLike]]:
    pairs = [] if examples is None else list(examples)
    if not all(isinstance(each, tuple | list) and len(each) == 2 for each in pairs):
        raise InputError("Each of the examples must be a pair of an image and its labels.")
    return pairs
