"""Makes the Compare sample: a photograph, and the same with four changes, as if taken again."""

from pathlib import Path

import cv2
import numpy as np
from skimage import data

from sparsegui.arrays import Array
from sparsegui.imaging.filters import blur
from sparsegui.workflows.change.check import PLANTED

FOLDER = Path(__file__).parents[1] / "samples" / "change"


def changed(photo: Array) -> Array:
    """A coin on the table, a fly in the cup, a green stain, and a scratch on the saucer."""
    picture, (coin, fly, stain, scratch) = photo.astype(np.float32), PLANTED
    metal = np.roll(np.pad(data.coins(), ((0, 97), (0, 216))), (coin[1] - 54, coin[0] - 44), (0, 1))
    for centre, axes, turn, paint in (
        (coin, (21, 20), 0, 1.1 * metal[..., None]),
        (fly, (6, 3), 30, np.array([35, 25, 20])),
        (stain, (16, 26), 20, picture * (0.55, 1.15, 0.9)),
        (scratch, (22, 1), 55, np.array([235, 205, 190])),
    ):
        mask = np.zeros(photo.shape[:2], np.float32)
        cv2.ellipse(mask, centre, axes, turn, 0, 360, (1,), -1)
        picture = picture + blur(mask, 0.7)[..., None] * (paint - picture)
    return picture


def main() -> None:
    photo, random = data.coffee(), np.random.default_rng(0)
    move = cv2.getRotationMatrix2D((250, 240), 1.5, 1.02)
    again = cv2.warpAffine(
        changed(photo), move, (600, 400), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    dimmed = again * np.linspace(0.95, 0.7, 600)[:, None] * (0.94, 1, 1.1)
    for name, picture in (("before", photo), ("after", dimmed)):
        noisy = np.rint(picture + random.normal(0, 2, photo.shape)).clip(0, 255).astype(np.uint8)
        path = FOLDER / f"synthetic {name}.jpg"
        cv2.imwrite(str(path), noisy[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])


if __name__ == "__main__":
    main()
