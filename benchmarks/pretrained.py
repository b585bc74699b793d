"""Our forward pass of DINOv2-small beside that of `transformers`: agreement, and time.

Run: python -m benchmarks.pretrained
"""

import os
import time

import cv2
import numpy as np
import torch
from skimage import data
from transformers import AutoModel

from sparsegui.descriptors.pretrained.transformer import DEVIATIONS, MEANS, transformer
from sparsegui.parallel import kept_threads, parallel_map, serial_blas, thread_count


def ours(pictures):
    network = transformer()

    def last(levels):
        return network.norm([*network.layers(levels)][-1])

    with serial_blas(), kept_threads():
        return [last(pictures[0])] if len(pictures) == 1 else [*parallel_map(last, pictures)]


def theirs(model, pictures):
    batch = torch.from_numpy((np.array(pictures) - MEANS) / DEVIATIONS).permute(0, 3, 1, 2)
    with torch.inference_mode():
        return model(pixel_values=batch).last_hidden_state.numpy()


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main():
    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    for threads in sorted({1, thread_count()}):
        os.environ["SPARSEGUI_THREADS"] = str(threads)
        torch.set_num_threads(threads)
        for size, count in (((224, 224), 1), ((224, 224), 8), ((448, 336), 1), ((644, 476), 1)):
            pictures = [cv2.resize(data.astronaut(), size).astype(np.float32)] * count
            one, other = ours(pictures)[0], theirs(model, pictures)[0]
            error = np.linalg.norm(one - other, axis=1) / np.linalg.norm(other, axis=1)
            times = [(seconds(ours, pictures), seconds(theirs, model, pictures)) for _ in range(5)]
            own, peer = np.median(times, axis=0)
            print(
                f"{threads} threads, {count} of {size[0]}×{size[1]}: {own / peer:.2f} of PyTorch's "
                f"{peer:.3f} s; tokens differ by {error.mean():.2%}, at most {error.max():.2%}"
            )


if __name__ == "__main__":
    main()
