"""Grains of known shape, and pictures of them."""

import cv2
import numpy as np
from scipy.spatial import KDTree


def cells(count=60, shape=(240, 320), seed=0, stretch=1.0, angle=0.0):
    """Voronoi cells, numbered from 1, `stretch` times as long along `angle` as across it."""
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    squeeze = (turn / [[stretch], [1]]).T
    seeds = np.random.default_rng(seed).random((count, 2)) * shape[::-1]
    pixels = np.dstack(np.indices(shape)[::-1])
    return KDTree(seeds @ squeeze).query(pixels @ squeeze)[1].astype(np.int32) + 1


def bricks(width=40, height=30, shape=(240, 320)):
    """Each course is half a brick along from the last."""
    rows, columns = np.indices(shape)
    course = (rows + height // 2) // height
    return (course * 1000 + (columns + width // 4 + course % 2 * width // 2) // width + 1).astype(
        np.int32
    )


def etched(labels, seed=0):
    edges = cv2.morphologyEx(labels.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0
    picture = 205 - 220 * cv2.GaussianBlur(edges.astype(np.float32), (0, 0), 0.8)
    noise = np.random.default_rng(seed).normal(0, 3, labels.shape)
    return (picture + noise).clip(0, 255).astype(np.uint8)


def true_intercept(labels):
    down, across = labels[1:] != labels[:-1], labels[:, 1:] != labels[:, :-1]
    return (down.size + across.size) / (down.sum() + across.sum())
