"""`best` against enfuse on the Lytro pairs, JPEG files to TIFF: python -m benchmarks.fusion_speed

Both run on the same cores; set their number with `taskset`. Ours runs warm in this process, with
its alignment check. enfuse has no warm mode, so its start-up is measured and shown apart.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.clock import raced
from benchmarks.datasets import pairs
from sparsegui.parallel import thread_count
from sparsegui.progress import silent
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

ENFUSE = "enfuse --exposure-weight=0 --saturation-weight=0 --contrast-weight=1 --hard-mask"


def ours(pair: tuple[Path, Path], output: Path) -> None:
    files = FusionFiles(list_inputs(pair))
    settings = FileFusionSettings()
    request = FusionRequest(settings)
    made, export = request.provenance(files.hashed), ExportSettings(compress=False)  # as enfuse's
    files.save(files.fuse(request, silent), output, made, export)


def enfuse(*arguments: str | Path) -> None:
    subprocess.run([*ENFUSE.split(), *arguments], check=True, capture_output=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "fused.tif")
        peer = partial(enfuse, "--compression=none", "-o", output)
        races = [raced(partial(ours, at, output), partial(peer, *at)) for at in pairs("lytro")]
    print(f"threads: {thread_count()}")
    for kind, (own, theirs) in zip(("wall", "processor"), np.transpose(races), strict=True):
        ratios = theirs / own
        print(
            f"{kind}: ours {own.mean() * 1e3:.0f} ms, enfuse {theirs.mean() * 1e3:.0f} ms a pair; "
            f"{theirs.sum() / own.sum():.2f} times as fast ({min(ratios):.2f} to {max(ratios):.2f})"
        )
    print(f"of which enfuse's start-up: {raced(partial(enfuse, '--version'))[0][0] * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
