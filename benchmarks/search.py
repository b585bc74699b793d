"""Precision on the buildings, and ranking 100,000: python -m benchmarks.search"""

import time
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from benchmarks.datasets import COLLECTIONS
from sparsegui import read_image
from sparsegui.analysis.collections.retrieval.descriptors import descriptors_of, subject_of
from sparsegui.analysis.collections.retrieval.index import Index
from sparsegui.analysis.collections.retrieval.ranking import compare
from sparsegui.analysis.collections.retrieval.settings import SearchSettings
from sparsegui.descriptors.pictures import view_of
from sparsegui.descriptors.pretrained.weights import has_weights
from sparsegui.imaging.levels import luma
from sparsegui.parallel import serial_blas
from sparsegui.workflows.collections.searching import index_folder

MANY = 100_000
POOLED = SearchSettings("pooled")
WAYS = {
    "best": SearchSettings(),
    "best, without the pretrained descriptor": SearchSettings(pretrained=0),
    "pooled": POOLED,
    "pooled, SIFT alone": replace(POOLED, lbp=0, hog=0),
    "pooled, LBP alone": replace(POOLED, sift=0, hog=0),
    "pooled, HOG alone": replace(POOLED, sift=0, lbp=0),
}


def turned_and_halved(pixels):
    turn = cv2.getRotationMatrix2D([side / 2 for side in pixels.shape[1::-1]], 20, 1)
    turned = cv2.warpAffine(pixels, turn, pixels.shape[1::-1])
    return cv2.resize(turned, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def rank(index, signature):
    return list(islice(compare(index, signature).ranked(WAYS["best"]), 20))


def main():
    catalogue = index_folder(COLLECTIONS / "buildings")
    index, paths = catalogue.index, [catalogue.path(at) for at in range(len(catalogue.entries))]
    groups = np.unique([path.parent.name for path in paths], return_inverse=True)[1]

    def sign(pixels, subject=True):
        found = index.vocabulary.signature(descriptors_of(luma(pixels)))
        return (
            replace(found, subject=subject_of(view_of(pixels)))
            if subject and has_weights()
            else found
        )

    pictures = [read_image(path).pixels for path in paths]
    signatures = [sign(each) for each in pictures]
    plain = [compare(index, each) for each in signatures]
    spoilt = [compare(index, sign(turned_and_halved(each))) for each in pictures]
    for name, settings in WAYS.items():
        ranked, others = (
            np.array([groups[np.argsort(-each.scores(settings))] for each in found])
            for found in (plain, spoilt)
        )
        shares = np.array(
            [
                np.mean(row[: np.sum(groups == own)] == own)
                for row, own in zip(ranked, groups, strict=True)
            ]
        )
        print(
            f"{name}: precision {shares.mean():.1%}, and {shares[groups % 2 == 1].mean():.1%} on "
            f"the half not tuned on; turned and halved, {np.mean(others[:, 0] == groups):.1%} first"
        )
    many = Index.empty(index.vocabulary).updated(
        np.zeros(0, bool), [signatures[at % len(signatures)] for at in range(MANY)]
    )
    ratios = []
    with serial_blas():
        compare(many, signatures[0])
        for pixels, signature in zip(pictures[::10], signatures[::10], strict=True):
            ratios.append(seconds(rank, many, signature) / seconds(sign, pixels, False))
    print(
        f"Ranking {MANY:,} takes {np.median(ratios):.2f} of describing, at most {max(ratios):.2f}."
    )


if __name__ == "__main__":
    main()
