"""Every method on the same sources, scored and timed."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from sparsegui.analysis.fusion.metrics import BracketScores, Scores, contrast_kept, score
from sparsegui.analysis.fusion.pipeline import FusionResult, fuse_sources
from sparsegui.analysis.fusion.scene import Scene
from sparsegui.analysis.fusion.settings import METHODS, PROJECTIONS, FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.alignment.geometry import PointPair
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.dictionary import Dictionary


@dataclass(frozen=True)
class MethodTrial:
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
) -> list[MethodTrial]:
    # The quickest method first, untimed, to read and align.
    first = fuse_sources(
        sources, replace(settings, method="dwt"), points, dictionary, span(progress, 0, 0.1)
    )
    is_stack = first.scene.mode.picks_sharpest and len(sources) > 2
    methods, trials = METHODS | (PROJECTIONS if is_stack else {}), []
    sources.scene_findings.clear()  # or `best` would be timed without finding the focus
    del first
    for number, (method, title) in enumerate(methods.items()):
        stage = span(progress, *(0.1 + 0.9 * at / len(methods) for at in (number, number + 1)))

        def report(fraction: float, _: str, stage: Progress = stage, title: str = title) -> None:
            stage(fraction, title)

        start = time.perf_counter()
        result = fuse_sources(
            sources, replace(settings, method=method), points, dictionary, span(report, 0, 0.8)
        )
        seconds = time.perf_counter() - start
        trials.append(MethodTrial(result, score_result(result, span(report, 0.8, 1)), seconds))
    return trials


def score_result(result: FusionResult, progress: Progress = silent) -> Scores:
    """Against the sources as aligned, but with their own exposure."""
    scene = Scene(result.scene.sources, result.scene.placement, result.scene.mode)
    fused = scene.grey_of_output(result.image)

    def greys(start: float, end: float) -> Iterator[Array]:
        return scene.each(lambda _, frame: frame.grey(), span(progress, start, end), "Scoring")

    if not scene.mode.mixes_exposures:
        return score(greys(0, 1), fused)
    usual = score(greys(0, 0.6), fused)
    return BracketScores(**asdict(usual), contrast_kept=contrast_kept(greys(0.6, 1), fused))
