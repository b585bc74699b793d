"""Each matrix and estimator on the fixed camera: python -m benchmarks.change"""

import numpy as np

from benchmarks.datasets import SHARED
from sparsegui.analysis.change.linear import linear_estimator
from sparsegui.analysis.change.settings import ESTIMATORS, MATRICES, ChangeSettings
from sparsegui.analysis.change.simulation import Simulation
from sparsegui.workflows.change.footage import Footage

LEARNED = 20


def expected_error(statistics, matrix, noise):
    """The root mean square error of the linear estimate, on scenes with these statistics."""
    size, estimator = statistics.size, linear_estimator(statistics, matrix, noise)
    seen = np.block([[np.eye(size), np.zeros((size, size))], [matrix, matrix]])
    miss = estimator.T @ seen - np.eye(2 * size)[size:]
    squares = np.sum(miss @ statistics.moments * miss) + noise**2 * np.sum(estimator**2)
    return float(np.sqrt(max(squares, 0) / size))


def share(frames, **settings):
    """RMSE over that of answering that nothing changed, on the frames after the first 20."""
    run = Simulation(frames, ChangeSettings(**settings))
    steps = [run.step(number) for number in range(LEARNED, run.count)]
    errors, truths = [at.estimate - at.truth for at in steps], [at.truth for at in steps]
    return f"{np.sqrt(np.mean(np.square(errors)) / np.mean(np.square(truths))):.2f}"


def main():
    footage = Footage([SHARED / "data" / "change" / "fixedcam"])
    frames = [footage[number] for number in range(len(footage))]
    print("Estimator: optimal at 40 and 20 dB, WDPC at 40 dB, closed loop, bundled statistics")
    ways = [{}, {"snr": 20}, {"matrix": "wdpc"}, {"closed_loop": True}, {"learn": 0}]
    for name in ESTIMATORS:
        print(name, *(share(frames, estimator=name, **way) for way in ways), flush=True)
    print("Matrix, with L2: 5, 16 and 64 measurements at 40 dB, then at 20 dB; expected error")
    for name in MATRICES:
        ways = [{"measurements": count, "snr": snr} for snr in (40, 20) for count in (5, 16, 64)]
        camera = Simulation(frames, ChangeSettings(matrix=name)).camera
        expected = expected_error(camera.statistics, camera.matrix, camera.noise)
        shares = (share(frames, estimator="l2", matrix=name, **way) for way in ways)
        print(name, *shares, f"{expected:.2f}", flush=True)
    larger = share(frames, estimator="l2", block="16", measurements=64)
    print("16×16 blocks with 64 measurements, L2:", larger)


if __name__ == "__main__":
    main()
