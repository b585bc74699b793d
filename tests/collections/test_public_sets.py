import numpy as np
import pytest

from benchmarks.clustering import accuracy
from benchmarks.datasets import COLLECTIONS, collection
from sparsegui.analysis.collections.classification.evaluation import split_trial
from sparsegui.analysis.collections.classification.settings import ClassifySettings, SplitSettings
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.workflows.collections.loading import load_collection

pytestmark = pytest.mark.usefixtures("public_sets")


@pytest.mark.whole_set
def test_the_default_classifier_on_orl():
    faces = collection("orl")
    assert (
        split_trial(faces.samples, faces.labels, ClassifySettings(), SplitSettings(2, 5)).mean
        >= 0.97
    )


@pytest.mark.whole_set
def test_five_people_of_yale_b_are_clustered_through_their_lighting():
    faces = collection("yaleb")
    rows = np.flatnonzero(np.isin(faces.labels, ["2", "4", "6", "8", "10"]))
    some = type(faces.samples).of([faces.samples.data[row] for row in rows])
    found = cluster(some, ClusterSettings(5))
    assert accuracy(np.array(faces.labels)[rows], found.labels) >= 0.95


def test_penguins_fall_into_their_three_species():
    penguins = load_collection([COLLECTIONS / "penguins" / "penguins.csv"])
    found = cluster(penguins.samples, ClusterSettings())
    assert str(found).startswith("The data suggest 3 groups.")
    assert accuracy(penguins.labels, found.labels) >= 0.95


@pytest.mark.whole_set
def test_scenes_are_grouped_by_the_pretrained_description(weights):
    folders = [COLLECTIONS / "scene15" / name for name in ("Coast", "Kitchen", "Street")]
    scenes = load_collection([at for each in folders for at in sorted(each.iterdir())[:5]])
    found = cluster(scenes.samples, ClusterSettings(3))
    assert "by pretrained descriptor" in str(found)
    assert accuracy([frame.path.parent.name for frame in scenes.frames], found.labels) == 1
