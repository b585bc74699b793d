"""From images to a learned dictionary, a round at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparsegui.analysis.dictionaries.settings import PATCHES_AN_ATOM, LearningSettings
from sparsegui.arrays import Array
from sparsegui.errors import InputError
from sparsegui.imaging.block_classes import PATCH_SIZE, BlockClass, classify_patches
from sparsegui.imaging.filters import patch_means, patch_variances
from sparsegui.imaging.pixels import colour_levels, grey_levels
from sparsegui.progress import Progress, silent, span
from sparsegui.sparse.clustered import ClusteredRound, clustered
from sparsegui.sparse.dictionary import Dictionary
from sparsegui.sparse.emod import PRUNING_ROUNDS, emod, spread_start
from sparsegui.sparse.ksvd import ksvd
from sparsegui.sparse.learning import LearningRound
from sparsegui.sparse.mod import mod
from sparsegui.sparse.online import online
from sparsegui.sparse.patches import patches_at, random_corners

FLAT_VARIANCE = 0.5  # squared levels: rounding alone can leave a quarter


@dataclass(frozen=True)
class Learned:
    """The dictionary so far, and the RMS error in grey levels after each round."""

    dictionary: Dictionary
    errors: tuple[float, ...]
    rounds_planned: int

    @property
    def summary(self) -> str:
        done, classes = len(self.errors), self.dictionary.classes
        stopped = (
            f"Stopped after round {done} of {self.rounds_planned}. "
            if done < self.rounds_planned
            else ""
        )
        groups = "" if classes is None else f" in {classes.max() + 1} clusters"
        return (
            f"{stopped}Learned {len(self.dictionary.atoms)} atoms{groups}, which leave an "
            f"error of {self.errors[-1]:.2f} grey levels."
        )


def learn(
    images: Sequence[Array],
    names: Sequence[str],
    settings: LearningSettings,
    progress: Progress = silent,
) -> Iterator[Learned]:
    """Yields after every round, so that stopping early keeps what has been learned."""
    random = np.random.default_rng(settings.seed)
    patches = _collect(images, names, settings, random, span(progress, 0, 0.1))
    errors: list[float] = []
    planned = settings.rounds + PRUNING_ROUNDS * (settings.method == "emod")
    for latest in _rounds(patches, settings, span(progress, 0.1, 1)):
        errors.append(latest.error)
        classes = latest.classes if isinstance(latest, ClusteredRound) else None
        provenance = {"images": list(names), "patches": len(patches), "errors": list(errors)}
        yield Learned(
            Dictionary(latest.atoms, settings.record(), provenance, classes), tuple(errors), planned
        )


def _rounds(
    patches: Array, settings: LearningSettings, progress: Progress
) -> Iterator[LearningRound]:
    def report(fraction: float, _: str) -> None:
        progress(fraction, "Learning")

    sparsity, rounds, start = settings.sparsity, settings.rounds, patches[: settings.atoms]
    if settings.method == "clustered":
        sizes = settings.clusters, settings.atoms_a_cluster
        return clustered(patches, *sizes, sparsity, None, rounds, report)
    if settings.method == "ksvd":
        return ksvd(patches, start, sparsity, None, rounds, report)
    if settings.method == "online":
        return online(patches, start, sparsity, rounds, report)
    if settings.method == "mod":
        return mod(patches, start, sparsity, rounds, report)
    return emod(patches, spread_start(patches, settings.atoms), sparsity, rounds, report)


def _collect(
    images: Sequence[Array],
    names: Sequence[str],
    settings: LearningSettings,
    random: np.random.Generator,
    progress: Progress,
) -> Array:
    """Mean-free patches in random order, from all images evenly as far as each has enough."""
    size = settings.patch_size
    found = [np.empty((0, size**2 * (3 if settings.colour else 1)), np.float32)]
    any_colour = False
    for number, name in enumerate(names):
        progress(number / len(names), "Collecting patches")
        image = images[number]
        grey, opacity = grey_levels(image, name)
        levels = colour_levels(image, name)[0] if settings.colour else grey
        any_colour |= levels.ndim == 3
        if settings.colour and levels.ndim == 2:
            levels = np.dstack([levels] * 3)
        progress((number + 0.5) / len(names), "Collecting patches")
        if min(grey.shape) >= max(size, PATCH_SIZE):
            corners = random_corners(_usable(grey, opacity, settings), settings.samples, random)
            found.append(random.permutation(patches_at(levels, *corners, size)[0]))
            share = _even_share(np.array([len(each) for each in found]), settings.samples)
            found = [each[:share].copy() if len(each) > share else each for each in found]
    patches = random.permutation(np.concatenate(found))[: settings.samples]
    where = names[0] if len(names) == 1 else "The images"
    kind = "patches with detail" if settings.patches == "all" else f"{settings.patches} patches"
    if settings.colour and not any_colour:
        raise InputError(f"{where}: grey, so there are no colour atoms to learn.")
    if not len(patches):
        raise InputError(f"{where}: flat or too small; there are no {kind} to learn from.")
    if len(patches) < (needed := PATCHES_AN_ATOM * settings.atoms):
        raise InputError(
            f"{where}: {len(patches)} {kind} are too few for {settings.atoms} atoms, which need "
            f"{needed}. Use more of the image or fewer atoms."
        )
    return patches


def _even_share(counts: Array, total: int) -> int:
    """The least cap on each count that still leaves `total` in all, if there are that many."""
    return bisect_left(range(total), total, key=lambda cap: np.minimum(counts, cap).sum())


def _usable(grey: Array, opacity: Array | None, settings: LearningSettings) -> Array:
    size = settings.patch_size
    usable = patch_variances(grey, size) > FLAT_VARIANCE
    if opacity is not None:
        usable &= patch_means((opacity == 0).astype(np.float32), size) < 0.5 / size**2
    if settings.patches != "all":
        # The class is that of the 8×8 patch with the same centre.
        classes = np.pad(classify_patches([grey]), PATCH_SIZE // 2, "edge")[
            size // 2 :, size // 2 :
        ]
        usable &= classes[: len(usable), : usable.shape[1]] == BlockClass[settings.patches.upper()]
    return usable
