"""The self-test of comparing."""

from pathlib import Path

from sparsegui.analysis.change.settings import CompareSettings
from sparsegui.bundled import resource
from sparsegui.files.outputs import Guard
from sparsegui.progress import silent
from sparsegui.workflows.change.comparing import compare_files, export_comparison

PLANTED = (520, 215), (265, 150), (60, 320), (165, 255)  # x and y in each of the sample's changes


def check_comparing(folder: Path) -> tuple[bool, str]:
    a, b = (resource("samples", "change", f"synthetic {at}.jpg") for at in ("before", "after"))
    compared = compare_files(a, b, CompareSettings(), silent)
    export_comparison(compared, folder, Guard([a, b]), silent)
    found = {int(compared.result.labels[y, x]) for x, y in PLANTED} - {0}
    passed = len(found) == len(PLANTED) == len(compared.result.regions)
    return passed, f"{len(found)} of {len(PLANTED)} changes found"
