"""`best` against enfuse on the Lytro pairs, JPEG files to TIFF: python -m benchmarks.fusion_speed

Both run on the same cores; set their number with `taskset`. Ours runs warm in this process, with
its alignment check. enfuse has no warm mode, so its start-up is measured and shown apart.
"""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.datasets import pairs
from sparsegui.parallel import thread_count
from sparsegui.progress import silent
from sparsegui.workflows.fusion import FusionFiles, FusionRequest
from sparsegui.workflows.inputs import list_inputs
from sparsegui.workflows.settings import ExportSettings, FileFusionSettings

ENFUSE = "enfuse --exposure-weight=0 --saturation-weight=0 --contrast-weight=1 --hard-mask"
REPEATS = 5


def ours(pair: tuple[Path, Path], output: Path) -> None:
    files = FusionFiles(list_inputs(pair))
    settings = FileFusionSettings()
    request = FusionRequest(settings)
    made, export = request.provenance(files.hashed), ExportSettings(compress=False)  # as enfuse's
    files.save(files.fuse(request, silent), output, made, export)


def enfuse(*arguments: str | Path) -> None:
    subprocess.run([*ENFUSE.split(), *arguments], check=True, capture_output=True)


def best_time(function: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    lytro = pairs("lytro")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "fused.tif")
        own = [best_time(partial(ours, pair, output)) for pair in lytro]
        peer = [best_time(partial(enfuse, "--compression=none", "-o", output, *p)) for p in lytro]
    ratios = [theirs / mine for theirs, mine in zip(peer, own, strict=True)]
    print(f"threads: {thread_count()}")
    print(f"ours {mean(own) * 1e3:.0f} ms, enfuse {mean(peer) * 1e3:.0f} ms a pair")
    print(f"of which enfuse's start-up: {best_time(partial(enfuse, '--version')) * 1e3:.0f} ms")
    print(
        f"{sum(peer) / sum(own):.2f} times as fast ({min(ratios):.2f} to {max(ratios):.2f} by pair)"
    )


if __name__ == "__main__":
    main()
