"""A bracket's frames by brightness, whatever order they came in."""

from sparsegui.analysis.fusion.sources import Sources
from sparsegui.arrays import Array
from sparsegui.imaging.levels import WHITE


def shared_thumbnail(sources: Sources, index: int) -> Array:
    """In levels, on one scale for all the sources."""
    return sources.shared_levels(index).to_levels(sources.facts[index].thumbnail).clip(0, WHITE)


def dark_to_bright(sources: Sources) -> list[int]:
    return sorted(
        range(len(sources)), key=lambda index: float(shared_thumbnail(sources, index).mean())
    )
