"""The `fuse` command."""

from sparsegui import engine
from sparsegui.cli import thermal
from sparsegui.cli.commands import Call, Output, argument, command, flags, images, output, together
from sparsegui.cli.fuse_volumes import FOR_VOLUMES, fuse_volumes, refuse_volume_flags
from sparsegui.errors import InputError
from sparsegui.files.images.formats import WRITERS, writer_for
from sparsegui.imaging.image import is_plausible
from sparsegui.version import __version__
from sparsegui.workflows.inputs import list_stack, to_fuse
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings
from sparsegui.workflows.volumes.choosing import volumes_at

CHOICES = together(
    flags(FileFusionSettings),
    flags(ExportSettings),
    argument("--dictionary", None, "8×8 atoms to use for the bundled ones"),
)
POINT = "one spot in the first and the second image; give two or more to align by them"


@command(
    "fuse",
    images("files, stacks or folders"),
    output(f"the result: {', '.join(WRITERS)}; of two volumes, .tif, .nii or .nii.gz"),
    CHOICES,
    FOR_VOLUMES,
    argument("--depth-map", "FILE", "also save which frame is sharp where"),
    argument("--step", "µM", "between frames; makes the depth map a height map", type=float),
    argument("--point", ("XA", "YA", "XB", "YB"), POINT, nargs=4, type=float, action="append"),
    thermal.FLAGS,
)
def fuse(call: Call) -> Output:
    """Fuse two or more images of one scene into one."""
    settings, export = call.settings(FileFusionSettings), call.settings(ExportSettings)
    if volumes := volumes_at(call.images, call.picks, settings):
        return fuse_volumes(call, volumes)
    refuse_volume_flags(call)
    if call.step is not None and not (call.depth_map and is_plausible(abs(call.step))):
        raise InputError("--step needs a length in µm other than 0, and --depth-map.")
    for path in filter(None, [call.output, call.depth_map]):
        writer_for(path)
    frames, marks = to_fuse(list_stack(call.images, call.picks), settings.mode), thermal.marks(call)
    call.check(call.output, call.depth_map, *thermal.outputs(call), sources=frames)
    files = engine.FusionFiles(frames)
    points = [((xa, ya), (xb, yb)) for xa, ya, xb, yb in call.point or ()]
    dictionary = call.dictionary and engine.open_dictionary(call.dictionary)
    request = engine.FusionRequest(settings, points, dictionary)
    result = files.fuse(request, call.progress, shown=False)
    provenance = request.provenance(files.hashed)
    marked = engine.MarkedResult.of(files, result).with_marks(marks)
    thermal.check(call, marked)
    notes = (
        files.save_depth(result, call.depth_map, provenance, call.step) if call.depth_map else []
    )
    saving = marked.save(call.output, provenance, export, call.progress)
    notes = [*result.notes, *saving, *notes]
    readings, measured = thermal.save(call, marked, provenance)
    return call.saved(
        [*notes, *readings],
        sources=files.names,
        mode=result.mode,
        method=result.settings.method,
        width=result.shape[1],
        height=result.shape[0],
        reference=result.reference,
        origin=result.origin,
        doubtful=0 if result.doubtful is None else float(result.doubtful.mean()),
        alignment_unsure=result.scene.placement.unsure,
        notes=notes,
        settings=settings.record(),
        version=__version__,
        **measured,
    )
