"""The `fuse` command, where it is given two scanner volumes."""

from collections.abc import Sequence

from sparsegui import engine
from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
from sparsegui.cli import thermal
from sparsegui.cli.commands import Call, Output, argument, flags, together
from sparsegui.errors import InputError
from sparsegui.files.volumes import check_volume_name
from sparsegui.files.volumes.finding import Series
from sparsegui.progress import span
from sparsegui.version import __version__
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

FOR_VOLUMES = together(
    flags(VolumeSettings),
    argument("--resampled", "FILE", "also save the coarser volume's values on the finer's grid"),
)
ONLY_FOR_PICTURES = ("method", "denoise", "dictionary", "depth_map", "step", "point")


def refuse_volume_flags(call: Call) -> None:
    _refuse(call, [*VolumeSettings.declarations(), "resampled"], "is only for two volumes")


def fuse_volumes(call: Call, series: Sequence[Series]) -> Output:
    _refuse(call, [*ONLY_FOR_PICTURES, *thermal.NAMES], "is not for volumes")
    refine = call.refine or call.align_sensors
    settings, compress = (
        call.settings(VolumeSettings, refine=refine),
        call.settings(ExportSettings).compress,
    )
    for path in filter(None, [call.output, call.resampled]):
        check_volume_name(path)
    call.check(call.output, call.resampled, sources=[at for each in series for at in each.frames])
    files = engine.VolumeFiles(series)
    pair = files.pair(settings.refine, span(call.progress, 0, 0.6))
    notes = pair.fused(settings).notes
    notes += files.save(pair, settings, call.output, compress, span(call.progress, 0.6, 1))
    if call.resampled:
        files.save_values(pair, settings, call.resampled, compress)
    slices, height, width = pair.grid.shape
    return call.saved(
        notes,
        sources=[each.name for each in series],
        mode="medical",
        method=call.method,
        width=width,
        height=height,
        slices=slices,
        spacing_mm=pair.grid.spacing[::-1].tolist(),
        reference=pair.layers[pair.finer].given,
        origin=(0, 0),
        doubtful=0,
        alignment_unsure=pair.unsure,
        notes=notes,
        settings=settings.record(),
        version=__version__,
    )


def _refuse(call: Call, names: Sequence[str], reason: str) -> None:
    defaults = FileFusionSettings().record() | VolumeSettings().record()
    for name in (name for name in names if getattr(call, name) != defaults.get(name)):
        raise InputError(f"--{name.replace('_', '-')} {reason}.")
