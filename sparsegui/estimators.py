"""The Collections tab's methods, with scikit-learn's `fit`, `predict` and `transform`."""

from sparsegui.clustering.graph import SparseGraphClustering
from sparsegui.clustering.subspace import ProbabilisticSubspaces
from sparsegui.recognition.block_rotation import BlockRotation
from sparsegui.recognition.kernel_src import KernelSRC
from sparsegui.recognition.projections import LDA, LIFOSPD, LPP, SPP
from sparsegui.recognition.ridge import KernelRidgeCode
from sparsegui.recognition.src import SRC
from sparsegui.selection.rivals import MCFS, FisherScore, ReliefF
from sparsegui.selection.srpfs import SRPFS

__all__ = [
    "LDA",
    "LIFOSPD",
    "LPP",
    "MCFS",
    "SPP",
    "SRC",
    "SRPFS",
    "BlockRotation",
    "FisherScore",
    "KernelRidgeCode",
    "KernelSRC",
    "ProbabilisticSubspaces",
    "ReliefF",
    "SparseGraphClustering",
]
