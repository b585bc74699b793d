"""Sensor pairs moved by known amounts: python -m benchmarks.sensor_alignment

The second image of each pair is scaled by up to 20%, turned by up to 8° and shifted by up to a
tenth. Errors are against the pair as published, and against our alignment of that, since some
published pairs are several pixels off. "Held out" is every second pair.
"""

import time

import cv2
import numpy as np

from benchmarks.fusion_quality import load
from sparsegui.analysis.fusion.modes import MODES
from sparsegui.analysis.fusion.settings import FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.progress import silent

BORDERS = cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT
SETS = {"vifb": "infrared", "tno": "infrared", "ct_mri": "medical", "pet_mri": "medical"}


def moved(image, seed, border):
    """Also returns the matrix from the image's pixels to the moved one's."""
    random, (height, width) = np.random.default_rng(seed), image.shape[:2]
    turn, scale = random.uniform(-8, 8), 1.2 ** random.uniform(-1, 1)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), turn, scale)
    matrix[:, 2] += random.uniform(-0.1, 0.1, 2) * (width, height)
    return cv2.warpAffine(image, matrix, (width, height), borderMode=border), matrix


def placed(pair, mode, **settings):
    sources = Sources(pair)
    sources.survey(silent)
    return MODES[mode].place(sources, FusionSettings(mode, **settings), (), silent)


def error_of(placement, matrix):
    """The mean over the picture, in pixels."""
    height, width = placement.shape
    points = np.array(
        [(x, y, 1) for x in np.linspace(0, width, 9) for y in np.linspace(0, height, 9)]
    )
    found = placement.transforms[1] @ np.linalg.inv(placement.transforms[0])
    return np.linalg.norm(points @ (found[:2] - matrix).T, axis=1).mean()


def trials(name, step=1, moves=3):
    """A row a pair: for each move, the two errors and whether the user is told to check."""
    rows = []
    for number, (first, second) in list(enumerate(load(name)))[::step]:
        rows.append([])
        own = placed([first, second], SETS[name], align_sensors=True).transforms[1]
        for move in range(moves):
            border = BORDERS[move % 3 if SETS[name] == "infrared" else 0]
            image, matrix = moved(second, (number, move), border)
            placement = placed([first, image], SETS[name])
            rows[-1].append(
                (error_of(placement, matrix), error_of(placement, matrix @ own), placement.unsure)
            )
    return np.array(rows)


def main():
    for name, mode in SETS.items():
        start = time.process_time()
        still = [placed(pair, mode) for pair in load(name)]
        kept = sum(error_of(each, np.eye(3)[:2]) == 0 for each in still)
        seconds, unsure = (time.process_time() - start) / len(still), sum(at.unsure for at in still)
        print(f"{name}: {kept} of {len(still)} left alone, {unsure} doubted; {seconds:.2f} s each")
        rows = trials(name)
        for title, part in (("moved", rows), ("held out", rows[1::2])):
            errors, own, unsure = part.reshape(-1, 3).T
            print(
                f"  {title}: {np.mean(errors <= 3):.0%} within 3 px "
                f"({np.mean(own <= 3):.0%} of ours), "
                f"{unsure.mean():.0%} doubted; "
                f"worst undoubted {errors[unsure == 0].max(initial=0):.1f} px"
            )


if __name__ == "__main__":
    main()
