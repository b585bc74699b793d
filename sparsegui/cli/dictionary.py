"""The `dictionary` command."""

from collections import deque

from sparsegui import engine
from sparsegui.analysis.dictionaries.settings import LearningSettings
from sparsegui.cli.commands import Call, Output, command, flags, images, output
from sparsegui.files import DICTIONARY_SUFFIXES
from sparsegui.files.access import check_suffix
from sparsegui.files.images.grouping import picked
from sparsegui.version import __version__
from sparsegui.workflows.inputs import list_inputs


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
