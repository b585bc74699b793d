import numpy as np
import pytest

from benchmarks.clustering import accuracy
from benchmarks.datasets import collection
from sparsegui.analysis.collections.classification.evaluation import split_trial
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings

pytestmark = pytest.mark.usefixtures("public_sets")


def test_the_default_classifier_on_orl():
    faces = collection("orl")
    assert (
        split_trial(faces.samples, faces.labels, ClassifySettings(), SplitSettings(2, 5)).mean
        >= 0.97
    )


def test_five_people_of_yale_b_are_clustered_through_their_lighting():
    faces = collection("yaleb")
    rows = np.flatnonzero(np.isin(faces.labels, ["2", "4", "6", "8", "10"]))
    some = type(faces.samples).of([faces.samples.data[row] for row in rows])
    found = cluster(some, ClusterSettings(5))
    assert accuracy(np.array(faces.labels)[rows], found.labels) >= 0.95
