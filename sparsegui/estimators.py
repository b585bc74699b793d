"""The Collections tab's methods, with scikit-learn's `fit`, `predict` and `transform`."""

from sparsegui.analysis.collections.classification.block_rotation import BlockRotation
from sparsegui.analysis.collections.classification.kernel_src import KernelSRC
from sparsegui.analysis.collections.classification.projections import LDA, LIFOSPD, LPP, SPP
from sparsegui.analysis.collections.classification.ridge import KernelRidgeCode
from sparsegui.analysis.collections.classification.src import SRC
from sparsegui.analysis.collections.clustering.graph import SparseGraphClustering
from sparsegui.analysis.collections.clustering.subspace import ProbabilisticSubspaces
from sparsegui.analysis.collections.selection.rivals import MCFS, FisherScore, ReliefF
from sparsegui.analysis.collections.selection.srpfs import SRPFS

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
