"""Fusing two series, and saving the result."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from sparsegui.analysis.fusion.volumes.pair import VolumePair, pair_volumes
from sparsegui.analysis.fusion.volumes.settings import VolumeSettings
from sparsegui.arrays import Array
from sparsegui.files.provenance import Provenance, provenance_of
from sparsegui.files.volumes.finding import Series
from sparsegui.files.volumes.reading import nameless_source, read_volume
from sparsegui.files.volumes.writing import write_volume
from sparsegui.imaging.reslicing import resliced
from sparsegui.imaging.volume import Volume
from sparsegui.progress import Progress, in_stages, span


class VolumeFiles:
    """Keep one while the two series stay the same, and they are read and aligned only once."""

    def __init__(self, series: Sequence[Series]) -> None:
        self.series = tuple(series)
        self._volumes: list[Volume] = []
        self._pairs: dict[bool, VolumePair] = {}

    def pair(self, refine: bool, progress: Progress) -> VolumePair:
        share = 0.5 if refine else 0.95
        if not self._volumes:
            stages = in_stages(self.series, span(progress, 0, share))
            self._volumes = [read_volume(*each) for each in stages]
        if refine not in self._pairs:
            first, second = self._volumes
            self._pairs[refine] = pair_volumes(first, second, refine, span(progress, share, 1))
        return self._pairs[refine]

    def provenance(self, pair: VolumePair, settings: VolumeSettings) -> Provenance:
        """With the scales that were used, by which the colours can be read."""
        sources = [
            nameless_source(self.series[each.given].frames) | {"unit": each.volume.tags.unit}
            for each in pair.layers
        ]
        made = provenance_of("fuse volumes", settings.record(), sources)
        return made | {"shown": asdict(pair.fused(settings).overlay)}

    def save(
        self,
        pair: VolumePair,
        settings: VolumeSettings,
        path: Path,
        compress: bool,
        progress: Progress,
    ) -> list[str]:
        """Returns a sentence for each thing that was left out."""
        voxels = pair.fused(settings).voxels(progress)
        return self._write(path, voxels, pair, self.provenance(pair, settings), compress)

    def save_values(
        self, pair: VolumePair, settings: VolumeSettings, path: Path, compress: bool = True
    ) -> list[str]:
        """Those of the coarser volume, in its unit, on the grid of the finer."""
        made = self.provenance(pair, settings) | {"job": "resample volume"}
        del made["shown"]
        return self._write(path, resliced(pair.coarser, pair.grid), pair, made, compress)

    def _write(
        self, path: Path, voxels: Array, pair: VolumePair, made: Provenance, compress: bool
    ) -> list[str]:
        source = self.series[pair.layers[pair.finer].given].frames[0].path
        return write_volume(path, voxels, pair.grid, source, made, compress)
