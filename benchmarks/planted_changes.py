"""Pairs of pictures with known changes, taken as if by another hand and in another light."""

import cv2
import numpy as np

from sparsegui.imaging.filters import blur

TROUBLES = "hand", "light", "shadow", "noise", "jpeg", "defocus", "lens"
KINDS = "paint", "tint", "picture", "scratch"
LEAST_CONTRAST = 25  # levels, on average: a fainter patch is not planted


def plant(photo, donor, random, count=5, sizes=(5, 60), kinds=KINDS):
    """A changed copy, and the mask of each change: paint, a tint, a scratch or another picture."""
    changed, masks, (height, width) = photo.astype(np.float32), [], photo.shape[:2]
    donor = cv2.resize(donor, (width, height)).astype(np.float32)
    taken = np.zeros((height, width), np.uint8)
    for _ in range(20 * count):
        size = np.exp(random.uniform(*np.log(sizes)))
        x, y = (int(side * random.uniform(0.15, 0.85)) for side in (width, height))
        mask, kind = np.zeros_like(taken), random.choice(kinds)
        axes = int(size / 2 + 1), int(size * random.uniform(0.3, 0.5) + 1)
        axes = (int(size / 2 + 8), 1) if kind == "scratch" else axes
        cv2.ellipse(mask, (x, y), axes, random.uniform(0, 180), 0, 360, 1, -1)
        new = {"tint": changed + random.uniform(-60, 60, 3), "picture": donor}.get(
            kind, np.broadcast_to(random.uniform(0, 255, 3), changed.shape)
        )
        new = (new if np.ptp(photo, axis=2).any() else new[..., [1, 1, 1]]).clip(0, 255)
        inside = mask > 0
        if taken[inside].any() or np.abs(new - changed)[inside].max(1).mean() < LEAST_CONTRAST:
            continue
        cover = blur(mask.astype(np.float32), 0.5)[..., None]
        changed = (changed + cover * (new - changed)).astype(np.float32)
        taken |= cv2.dilate(mask, np.ones((41, 41), np.uint8))
        masks.append(inside)
        if len(masks) == count:
            break
    return changed, masks


def retake(picture, random, troubles=TROUBLES):
    """The H×W×3 picture as a second photograph would show it, in 8 bits."""
    height, width = picture.shape[:2]
    picture, (rows, columns) = picture.astype(np.float32), np.indices((height, width), np.float32)
    across, down = columns / width - 0.5, rows / height - 0.5
    if "hand" in troubles:
        corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
        turn = cv2.getRotationMatrix2D(
            (width / 2, height / 2), random.uniform(-4, 4), random.uniform(1, 1.08)
        )
        moved = corners @ turn[:, :2].T + turn[:, 2] + random.uniform(-0.03, 0.03, 2) * width
        moved += random.uniform(-0.01, 0.01, (4, 2)) * width
        tilt = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
        picture = cv2.warpPerspective(
            picture, tilt, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
        )
    if "lens" in troubles:
        bulge = random.uniform(-0.04, 0.04) * (across**2 + down**2)
        places = columns + bulge * across * width, rows + bulge * down * height
        picture = cv2.remap(picture, *places, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    if "defocus" in troubles:
        picture = blur(picture, random.uniform(0.6, 1.6))
    if "shadow" in troubles:
        x, y = random.uniform(-0.4, 0.4, 2)
        shadow = 1 / (1 + np.exp((np.hypot(across - x, down - y) - 0.25) / 0.04))
        vignette = 1 - random.uniform(0, 0.6) * (across**2 + down**2)
        picture *= (vignette * (1 - random.uniform(0.1, 0.35) * shadow))[..., None]
    if "light" in troubles:
        gains = random.uniform(0.65, 1.25) * random.uniform(0.9, 1.1, 3)
        picture = 255 * (picture.clip(0) / 255 * gains) ** random.uniform(0.8, 1.25)
    if "noise" in troubles:
        picture = picture + random.normal(0, random.uniform(2, 8), picture.shape)
    picture = np.rint(picture).clip(0, 255).astype(np.uint8)
    return as_jpeg(picture, int(random.uniform(55, 90))) if "jpeg" in troubles else picture


def as_jpeg(picture, quality):
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)


def shifted(picture, x, y):
    move, size = np.float32([[1, 0, x], [0, 1, y]]), picture.shape[1::-1]
    return cv2.warpAffine(picture, move, size, borderMode=cv2.BORDER_REPLICATE)


def drawn_boards(random, side=640, count=7):
    """Two black-and-white scans of one circuit, with ragged edges of their own, and the masks of
    the second's defects: bites, spurs, holes and specks.
    """
    copper, pitch = np.zeros((side, side), np.uint8), int(random.uniform(22, 60))
    for y in range(pitch // 2, side, pitch):
        start, knee, end = np.sort(random.integers(-100, side + 100, 3)).tolist()
        track = np.array([(start, y), (knee, y), (knee + pitch // 3, y + pitch // 3)])
        track = np.vstack([track, (end + pitch, y + pitch // 3)])
        cv2.polylines(copper, [track], False, 1, int(pitch * random.uniform(0.15, 0.35)))
        cv2.circle(copper, (start, y), int(0.4 * pitch), 1, -1)
        cv2.circle(copper, (start, y), int(0.17 * pitch), 0, -1)
    copper = np.ascontiguousarray(np.rot90(copper, random.integers(4)))
    faulty, masks = copper.copy(), []
    edges = np.argwhere(cv2.morphologyEx(copper, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    while len(masks) < count:
        y, x = random.choice(edges) if random.random() < 0.7 else random.integers(0, side, 2)
        spot, axes = (
            np.zeros_like(copper),
            (int(random.integers(5, 10)), int(random.integers(3, 6))),
        )
        cv2.ellipse(spot, (int(x), int(y)), axes, random.uniform(0, 180), 0, 360, 1, -1)
        mask = (spot > 0) & (copper == random.integers(2))
        apart = not any(at[max(y - 30, 0) : y + 30, max(x - 30, 0) : x + 30].any() for at in masks)
        if mask.sum() >= 30 and apart and min(x, y) > 20 and max(x, y) < side - 20:
            faulty[mask] ^= 1
            masks.append(mask)

    def scanned(board):
        grain = blur(random.normal(0, 0.3, board.shape).astype(np.float32), 1)
        drift = blur(random.normal(0, 6, board.shape).astype(np.float32), 25)
        level = blur(board.astype(np.float32), 1.4) + (grain + drift).clip(-0.25, 0.25)
        return as_jpeg((level < random.uniform(0.35, 0.65)) * np.uint8(255), 75)

    return scanned(copper), scanned(faulty), masks


def tally(comparison, masks):
    """How many of the changes were found, how many there are, and how many regions are false."""
    labels = comparison.labels
    masks = [mask for mask in masks if comparison.compared[mask].mean() > 0.5]
    hits = [set(np.unique(labels[mask]).tolist()) - {0} for mask in masks]
    true = set().union(*hits)
    return np.array([sum(map(bool, hits)), len(masks), len(comparison.regions) - len(true)])
