"""The keywords of `fuse`, for a caller's type checker. A test holds them to `FusionSettings`."""

from typing import TypedDict


class FusionKeywords(TypedDict, total=False):
    align_sensors: bool
    match_exposure: bool
    max_atoms: int
    error_bound: float
    stride: int
    smooth_variance: float
    edge_coherence: float
    smoothness: float
    thermal: str
    presentation: str
    edges: float
    palette: str
    coldest: float | None
    hottest: float | None
    emissivity: float | None
    reflected: float | None
    colour_bar: bool
