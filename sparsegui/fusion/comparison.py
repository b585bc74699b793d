"""Every method on the same sources, scored and timed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sparsegui.files.dictionaries import Dictionary
from sparsegui.fusion.alignment.geometry import PointPair
from sparsegui.fusion.metrics import Scores, score
from sparsegui.fusion.pipeline import FusionResult, fuse_sources
from sparsegui.fusion.scene import Scene
from sparsegui.fusion.settings import METHODS, FusionSettings
from sparsegui.fusion.sources import Sources
from sparsegui.progress import Progress, silent, span


@dataclass(frozen=True)
class Trial:
    """`seconds` leaves out alignment, which all methods share."""

    result: FusionResult
    scores: Scores
    seconds: float


def compare_methods(
    sources: Sources,
    settings: FusionSettings,
    points: Sequence[PointPair] = (),
    dictionary: Dictionary | None = None,
    progress: Progress = silent,
) -> list[Trial]:
    # The quickest method first, untimed, to read and align.
    fuse_sources(
        sources, replace(settings, method="dwt"), points, dictionary, span(progress, 0, 0.1)
    )
    trials = []
    for number, (method, title) in enumerate(METHODS.items()):
        stage = span(progress, *(0.1 + 0.9 * at / len(METHODS) for at in (number, number + 1)))

        def report(fraction: float, _: str, stage: Progress = stage, title: str = title) -> None:
            stage(fraction, title)

        start = time.perf_counter()
        result = fuse_sources(
            sources, replace(settings, method=method), points, dictionary, span(report, 0, 0.8)
        )
        seconds = time.perf_counter() - start
        trials.append(Trial(result, score_result(result, span(report, 0.8, 1)), seconds))
    return trials


def score_result(result: FusionResult, progress: Progress = silent) -> Scores:
    """Against the sources as aligned, but with their own exposure."""
    scene = Scene(result.scene.sources, result.scene.placement, result.mode)
    greys = scene.each(lambda _, frame: frame.grey(), progress, "Scoring")
    return score(greys, scene.grey_of_output(result.image))
