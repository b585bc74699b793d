import cv2
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.feature_selection import f_classif
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.clustering import accuracy, subspaces
from sparsegui import estimators as ours
from sparsegui.analysis.collections.classification.kernels import Distances
from sparsegui.analysis.collections.classification.ridge import left_out_leads
from sparsegui.analysis.collections.clustering.grouping import cluster
from sparsegui.analysis.collections.clustering.settings import ClusterSettings
from sparsegui.descriptors.samples import Samples
from tests.scenes import blurred

DIGITS, VALUES = (each[:400] for each in load_digits(return_X_y=True))
KERNELS = ("gaussian", "laplacian", "rational")


@pytest.mark.parametrize(
    "classifier",
    [
        ours.KernelRidgeCode(),
        *(ours.SRC(atoms=atoms) for atoms in ("examples", "mod", "emod")),
        *map(ours.KernelSRC, KERNELS),
    ],
    ids=repr,
)
def test_classifiers_work_in_scikit_learn_with_named_classes(classifier):
    names = np.array(list("abcdefghij"))[VALUES]
    assert cross_val_score(classifier, DIGITS, names, cv=3).mean() > 0.92


@pytest.mark.parametrize("step", [ours.LDA(), ours.LPP(20), ours.SPP(30), ours.LIFOSPD()], ids=repr)
def test_projections_keep_the_classes_apart_in_a_pipeline(step):
    assert (
        cross_val_score(make_pipeline(step, KNeighborsClassifier(1)), DIGITS, VALUES, cv=3).mean()
        > 0.75
    )


def test_lifospds_axes_are_orthogonal_and_each_parts_the_classes():
    fitted = ours.LIFOSPD().fit(DIGITS, VALUES)
    axes, ratio = fitted.components_, f_classif(fitted.transform(DIGITS), VALUES)[0] * 9 / 390
    np.testing.assert_allclose(axes @ axes.T, np.eye(len(axes)), atol=1e-4)
    assert 3 < len(axes) < 20 and ratio.min() >= 1


def test_leaving_one_out_equals_refitting_without_it():
    distances, labels = Distances(DIGITS[:60].astype(np.float32)).among(), VALUES[:60]
    kernel, rest = np.exp(-0.5 * distances.astype(float)), np.arange(1, 60)
    theirs = KernelRidge(0.01, kernel="precomputed").fit(kernel[1:, 1:], np.eye(10)[labels[rest]])
    weights = theirs.predict(kernel[:1, 1:])[0]
    assert left_out_leads(distances, labels, 0.5, 0.01)[0] == pytest.approx(
        weights[0] - weights[1:].max()
    )


def test_src_rejects_noise_and_not_digits():
    classifier, noise = (
        ours.SRC(concentration=0.3, lift=False),
        np.random.default_rng(0).normal(size=(40, 64)),
    )
    classifier.fit(DIGITS[:300], VALUES[:300])
    shares = [
        np.mean([at.rejected for at in classifier.decisions(each)])
        for each in (noise, DIGITS[300:])
    ]
    assert shares[0] > 0.9 and shares[1] < 0.3


def test_block_rotation_knows_turned_pictures_that_kernel_src_does_not_and_rejects_noise():
    random = np.random.default_rng(0)
    patterns, labels = (
        [blurred(random.normal(size=(32, 32)), 2) for _ in range(6)],
        np.arange(36) % 6,
    )

    def seen(label, degrees):
        turn = cv2.getRotationMatrix2D((15.5, 15.5), degrees, 1)
        return cv2.warpAffine(patterns[label], turn, (32, 32)).ravel() + random.normal(
            0, 0.02, 1024
        )

    upright, turned = (
        [seen(at, random.uniform(*span)) for at in labels] for span in ((0, 0), (40, 320))
    )
    blocks = ours.BlockRotation().fit(upright, labels)
    assert blocks.score(turned, labels) > 0.8
    assert ours.KernelSRC().fit(upright, labels).score(turned, labels) < 0.5
    assert all(each.rejected for each in blocks.decisions(random.normal(size=(3, 1024))))
    unpruned = ours.BlockRotation(pruning=0, scales=1).fit(upright, labels)
    assert (
        len(ours.BlockRotation(pruning=0.3, scales=1).fit(upright, labels).levels_[0][1])
        < len(unpruned.levels_[0][1]) / 2
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("selector", [ours.SRPFS, ours.FisherScore, ours.ReliefF, ours.MCFS])
def test_planted_features_are_found(selector, seed):
    random, labels = np.random.default_rng(seed), np.arange(240) % 4
    table, planted = random.normal(size=(240, 30)), np.sort(random.permutation(30)[:4])
    table[:, planted] += 4 * np.eye(4)[labels]
    np.testing.assert_array_equal(selector(4).fit_transform(table, labels), table[:, planted])


@pytest.mark.parametrize(
    ("rows", "alpha", "beta"), [(178, 0.8, 0.01), (178, 0.05, 1), (8, 0.01, 1)]
)
def test_srpfss_objective_falls_at_every_step(rows, alpha, beta):
    table, labels = (each[:: 178 // rows] for each in load_wine(return_X_y=True))
    objectives = ours.SRPFS(alpha=alpha, beta=beta).fit(table, labels).objectives_
    assert len(objectives) > 2 and (np.diff(objectives) < 0).all()


def test_the_fisher_score_ranks_as_the_f_test_does():
    table, labels = load_wine(return_X_y=True)
    ranking = clone(ours.FisherScore()).fit(StandardScaler().fit_transform(table), labels).ranking_
    assert ranking.tolist() == np.argsort(-f_classif(table, labels)[0]).tolist()


def test_planted_subspaces_are_recovered():
    signals, truths = subspaces(2000, 20)
    paper = ours.ProbabilisticSubspaces(10).fit(signals)
    assert accuracy(truths, paper.labels_) > 0.85
    assert np.mean(paper.predict(signals[::7]) == paper.labels_[::7]) > 0.98
    assert accuracy(truths[::4], ours.SparseGraphClustering(10).fit_predict(signals[::4])) > 0.97


def test_a_long_table_of_blobs_is_clustered_whole():
    table, truths = make_blobs(
        3000, centers=[[0, 0], [6, 0], [12, 0]], cluster_std=0.7, random_state=0
    )
    found = cluster(Samples.of(table * [1, 1000], "xy"), ClusterSettings(3))
    assert adjusted_rand_score(truths, found.labels) > 0.97 and found.labels[0] == 0
