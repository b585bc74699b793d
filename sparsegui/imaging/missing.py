"""Which pixels are there. Every job, view and export asks here."""

import re

import numpy as np

from sparsegui.arrays import Array, full_scale

SMALLEST_MARK = 999
MARK_GAP = 2  # times the range of the other values; a real edge has values in between
ABSURD = 1e30
HIGH_MARKS = re.compile(r"9+(\.9+)?|1e\+\d\d|32767|65535")


def opacity_of(pixels: Array, alpha: Array | None) -> Array | None:
    """H×W from 0 to 1, or None if that is all 1.

    Alpha, values that are not numbers, and a mark such as −9999 all mean that a pixel is not there.
    """
    opacity = None
    if alpha is not None:
        as_bytes = alpha.dtype.kind != "f" and alpha.max() == 255  # as GDAL has it in deep files
        opacity = np.divide(alpha, 255 if as_bytes else full_scale(alpha.dtype), dtype=np.float32)
        np.fmin(np.fmax(opacity, 0, out=opacity), 1, out=opacity)  # which makes NaN transparent
    if (gaps := _gaps(np.atleast_3d(pixels))) is not None:
        opacity = np.where(gaps, 0, np.float32(1) if opacity is None else opacity)
    return None if opacity is None or opacity.min() == 1 else opacity


def marked(values: Array, no_data: float) -> Array:
    """Where H×W×C values have a file's declared mark. Black or white must fill all channels."""
    with np.errstate(over="ignore"):  # a float is compared in the file's own precision
        found = np.isnan(values) if np.isnan(no_data) else values == no_data
    return np.asarray((np.all if no_data in (0, full_scale(values.dtype)) else np.any)(found, 2))


def _gaps(values: Array) -> Array | None:
    """Files often mark a gap by one value far from all the others, and do not say so."""
    if values.dtype.kind not in "if":
        return None
    known: Array | None = None
    low, high = float(values.min()), float(values.max())
    if not -ABSURD < low <= high < ABSURD:
        known = np.abs(values) <= min(ABSURD, float(np.finfo(values.dtype).max))
        low, high = _extremes(values, known)
    for mark in (low, high) if values.dtype.kind == "f" else (min(low, 0),):
        # One very bright pixel is a measurement.
        usual = mark < 0 or HIGH_MARKS.fullmatch(f"{mark:.7g}")
        if (
            usual
            and SMALLEST_MARK <= abs(mark) < ABSURD
            and _stands_apart(mark, values[::8, ::8], low, high)
        ):
            rest = values != mark if known is None else known & (values != mark)
            least, most = _extremes(values, rest)
            if least < most and max(least - mark, mark - most) > MARK_GAP * (most - least):
                known, low, high = rest, least, most
    return None if known is None else ~np.asarray(known.all(axis=2))


def _stands_apart(mark: float, some: Array, low: float, high: float) -> bool:
    """A quick look, which spares most pictures the slow one."""
    near = np.abs(some.astype(float) - mark) < (high - low) / (1 + 1 / MARK_GAP)
    return not (near & (some != mark)).any()


def _extremes(values: Array, known: Array) -> tuple[float, float]:
    some = values.flat[known.argmax()]
    return float(values.min(where=known, initial=some)), float(
        values.max(where=known, initial=some)
    )
