"""The `models` command."""

from sparsegui import engine
from sparsegui.cli.commands import Call, Output, argument, command


@command(
    "models fetch",
    argument(
        "--from", "FOLDER", "one that holds the weights, instead of downloading", dest="folder"
    ),
)
def fetch(call: Call) -> Output:
    """Get the pretrained descriptor, DINOv2-small, from huggingface.co (88 MB)."""
    path = engine.fetch_weights(call.folder, call.progress)
    return Output(path, {"output": str(path)}, ["The pretrained descriptor is ready."])
