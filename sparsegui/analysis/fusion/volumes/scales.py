"""What kind of scan a volume is, and the one scale on which all its slices are shown."""

import re
from dataclasses import replace

import numpy as np

from sparsegui.arrays import Array
from sparsegui.imaging.image import Tags
from sparsegui.imaging.levels import Range
from sparsegui.imaging.scanners import CT_WINDOWS, SCANNERS, UPTAKE
from sparsegui.imaging.volume import Volume
from sparsegui.tables import shown

SAMPLED_VOXELS = 500_000
ANATOMY_ENDS = (0.001, 0.998)  # quantiles
# A body's own uptake reaches an SUV of about 3, and a full bladder's would hide every lesion.
SUV_TOPS = (5, 10)
HOTTEST = 20  # times the level of the body, where no SUV is known
AIR, WATER = (-1100, -700), (-200, 300)  # Hounsfield units
LEAST_SHARE = 0.002  # of a CT that is air, and that is like water
PEAKED = 8  # times the body's median; the public MR series reaches 5, and the PET 38
COARSE = 2.0  # millimetres in the plane of a slice
NAMED = {"PT": "pet|suv|fdg", "NM": "spect", "MR": "mri?|t[12]w?|flair|adc|dwi"}


def sample_of(values: Array, most: int = SAMPLED_VOXELS) -> Array:
    """Some of the values that are there, among them the least and the greatest."""
    flat = values.ravel()
    ends = [np.fmin.reduce(flat), np.fmax.reduce(flat)]
    some = np.random.default_rng(0).choice(flat, most) if flat.size > most else flat
    return np.asarray((sample := np.append(some, ends))[~np.isnan(sample)])


def usual_scale(sample: Array, tags: Tags) -> Range:
    """Uptake runs up to the hottest voxel, unless that is so hot that it would hide the rest."""
    if tags.modality in UPTAKE:
        peak = float(sample.max())
        if one_suv := tags.scan and tags.scan.one_suv:
            return Range(0, one_suv * float(np.clip(peak / one_suv, *SUV_TOPS)))
        return Range(0, min(max(peak, 0), HOTTEST * _body_level(sample)) or 1)
    if tags.unit == "HU":
        return Range(*(tags.window or CT_WINDOWS["Soft tissue"]))
    low, high = np.quantile(sample, ANATOMY_ENDS).tolist()
    return Range(low, high if high > low else max(float(sample.max()), low + 1))


def scale_words(scale: Range, tags: Tags) -> str:
    low, high, one_suv = float(scale.low), float(scale.high), tags.scan and tags.scan.one_suv
    words = f"from {shown(low)} to {shown(high)} {tags.unit or ''}".rstrip()
    return (
        f"{words} (SUV {low / one_suv:.2g} to {high / one_suv:.2g})"
        if one_suv and one_suv != 1
        else words
    )


def recognised(volume: Volume, sample: Array, partner: Volume) -> Volume:
    """NIfTI does not say what it holds, so its values and its name must."""
    if volume.tags.modality or not (found := _modality_of(volume, sample, partner)):
        return volume
    modality, evidence = found
    tags = replace(volume.tags, modality=modality, unit="HU" if modality == "CT" else None)
    note = f"Took {volume.name} for {SCANNERS[modality]}, by its {evidence}."
    return replace(volume, tags=tags, notes=(*volume.notes, note))


def _modality_of(volume: Volume, sample: Array, partner: Volume) -> tuple[str, str] | None:
    if all(np.mean((low <= sample) & (sample <= high)) > LEAST_SHARE for low, high in (AIR, WATER)):
        return "CT", "values"
    named = [
        modality
        for modality, words in NAMED.items()
        if re.search(rf"(?<![a-z])({words})(?![a-z])", volume.name, re.IGNORECASE)
    ]
    if len(named) == 1:
        return named[0], "name"
    own, other = (each.grid.spacing.min() for each in (volume, partner))
    if own < min(COARSE, other):  # an angiogram has peaks too
        return None
    peak = sample.max() / (_body_level(sample) or np.inf)
    # A PET that passed for anatomy would be stretched, so a coarse volume needs less of a peak.
    coarse = own >= max(COARSE, 1.5 * other)
    return ("PT", "values") if peak >= (PEAKED / 2 if coarse else PEAKED) else None


def _body_level(sample: Array) -> float:
    """The median of what is clearly above the air around it, and 0 if nothing is."""
    body = sample[sample > max(sample.mean() / 2, 0)]
    return float(np.median(body)) if body.size else 0
