"""How well focus stacks are aligned: python -m benchmarks.alignment

The drawn stacks use other seeds than those on which the constants were chosen.
"""

import time

import numpy as np

from benchmarks.datasets import FUSION
from sparsegui import read_image
from sparsegui.analysis.fusion.alignment.focus import align_stack
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.progress import silent
from tests.stacks import MOVEMENTS, SUBJECTS, draw_stack

DRAWS = 10
SHAPES = ((200, 130), (240, 320), (384, 384), (360, 520))


def placed(frames):
    sources = Sources(frames)
    sources.survey(silent)
    return align_stack(sources, silent)


def drawn_error(subject, movement, seed):
    """Pixels, averaged over the frames of a stack of any size, depth, blur, noise and order."""
    random = np.random.default_rng(seed)
    count, shape = random.choice([5, 7, 12, 20]), SHAPES[random.integers(len(SHAPES))]
    blur = random.choice([5, 10, 18]) * (2 if subject == "cell" else 1)
    stack = draw_stack(subject, movement, seed, count, shape, blur, random.choice([0.7, 2, 4]))
    if random.random() < 1 / 3:
        stack = stack.in_order(random.permutation(count))
    return stack.errors(placed(stack.frames)).mean()


def main():
    seeds = iter(range(10_000, 20_000))
    for movement in MOVEMENTS:
        errors = [drawn_error(each, movement, next(seeds)) for each in SUBJECTS * DRAWS]
        middle, high, most = np.percentile(errors, [50, 90, 100])
        print(f"{movement}: median {middle:.2f} px, 9 in 10 within {high:.2f}, worst {most:.2f}")
    for name in ("pcb", "ant", "scorpion"):
        frames = [read_image(path).pixels for path in sorted((FUSION / "stacks" / name).iterdir())]
        start = time.process_time()
        note = placed(frames).notes[0]
        print(f"{name}: {time.process_time() - start:.2f} s of processor time. {note}")


if __name__ == "__main__":
    main()
