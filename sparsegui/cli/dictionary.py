"""The `dictionary` command."""

from collections import deque

from sparsegui import engine
from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.cli.commands import Call, Output, argument, command, flags, images, output, picks
from sparsegui.errors import InputError
from sparsegui.files import DICTIONARY_SUFFIXES
from sparsegui.files.access import check_suffix
from sparsegui.files.images.formats import WRITERS, writer_for
from sparsegui.files.images.grouping import picked
from sparsegui.version import __version__
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.settings import ExportSettings


@command(
    "dictionary learn",
    images("files, stacks or folders"),
    output("the dictionary: .sgdict, .npy or .mat"),
    flags(LearningSettings),
)
def learn(call: Call) -> Output:
    """Learn a dictionary from images."""
    settings = call.settings(LearningSettings)
    check_suffix(call.output, *DICTIONARY_SUFFIXES)
    call.check(call.output, sources=(frames := picked(list_inputs(call.images), call.picks)))
    (learned,) = deque(engine.learn_from_files(frames, settings, None, call.progress), maxlen=1)
    engine.write_dictionary(call.output, learned.dictionary)
    errors = {"error": learned.errors[-1], "errors": learned.errors}
    about = {"settings": settings.record(), "version": __version__}
    return call.saved([learned.summary], atoms=len(learned.dictionary.atoms), **errors, **about)


@command(
    "dictionary fill",
    argument("image", "IMAGE", "the image with scratches or blemishes"),
    picks,
    argument("--mask", None, "an image of the same size, marked where to fill", required=True),
    output(f"the result: {', '.join(WRITERS)}"),
    argument("--dictionary", None, "to fill from, if not the bundled general one"),
    flags(ExportSettings),
)
def fill(call: Call) -> Output:
    """Fill scratches and blemishes from a dictionary."""
    export = call.settings(ExportSettings)
    writer_for(call.output)
    call.check(call.output, sources=(frames := picked(list_inputs([call.image]), call.picks)))
    if len(frames) != 1:
        raise InputError(
            f"{call.image}: it has {len(frames)} frames; choose one with --time and --plane."
        )
    dictionary = call.dictionary and engine.open_dictionary(call.dictionary)
    image, filled = engine.fill_frame(
        frames[0], engine.read_mask(call.mask), dictionary, call.progress
    )
    notes = [filled.summary, *engine.write_image(call.output, image, **export.record())]
    return call.saved(notes, filled=filled.count, notes=notes, version=__version__)
