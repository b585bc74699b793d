"""Compiles the kernels, or loads them from numba's cache, before a job has to wait for them."""

import numpy as np

from sparsegui.analysis.denoising.pipeline import denoise
from sparsegui.analysis.fusion.pipeline import fuse
from sparsegui.analysis.metallography.adjustment import Adjustment
from sparsegui.analysis.metallography.mapping.network import Network
from sparsegui.analysis.metallography.mapping.texture import Texture
from sparsegui.analysis.metallography.questions import QUESTIONS
from sparsegui.imaging.alignment.lanczos import lanczos_warp
from sparsegui.imaging.image import Tags
from sparsegui.imaging.reslicing import resliced
from sparsegui.imaging.volume import Grid, Volume
from sparsegui.progress import Progress
from sparsegui.saved.kinds import bundled_digit_model
from sparsegui.sparse.homotopy import lasso_path
from sparsegui.sparse.nonnegative import nonnegative_pursuit
from sparsegui.sparse.paths import PathFinder
from sparsegui.workflows.digits.classifiers import classifier_for
from sparsegui.workflows.metal.arrays import answer
from sparsegui.workflows.metal.fields import Field
from sparsegui.workflows.metal.sample import sample_fields


def warm_up(progress: Progress) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    for method in ("best", "block-sparse"):
        fuse([noise, noise], "focus", method, progress=progress)
    lanczos_warp(noise, np.eye(3), (8, 8))
    voxel = Grid(np.eye(4), (1, 1, 1))
    resliced(Volume(np.zeros(voxel.shape, np.float32), voxel, Tags(), ""), voxel)
    denoise(noise, 9, progress=progress)
    PathFinder(np.eye(4)).paths(np.arange(4, dtype=np.float32))
    _read_digits(progress)
    nonnegative_pursuit(np.eye(2), np.ones(2), 1)
    lasso_path(np.eye(2), np.ones(2), 0.1)
    _measure_metal(progress)
    fine, layer = np.zeros((2, 4, 4), np.float32), np.zeros((4, 2), np.float32)
    network = Network(layer, layer[0], layer[:2], layer[0])
    network.probabilities(Texture(fine, fine[:, :2, :2], layer))


def _measure_metal(progress: Progress) -> None:
    for key in ("grains", "graphite"):
        field = Field(sample_fields(key)[0][0], Adjustment(crop=(0, 0, 256, 256)))
        answer(QUESTIONS[key], field.load(), progress=progress)


def _read_digits(progress: Progress) -> None:
    model = bundled_digit_model()
    classifier_for(model, "best", progress).explain(model.glyphs[0])
