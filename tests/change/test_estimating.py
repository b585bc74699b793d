import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from benchmarks.change import expected_error
from sparsegui.analysis.change import penalised
from sparsegui.analysis.change.linear import linear_estimator
from sparsegui.analysis.change.matrices import sampling_matrix
from sparsegui.analysis.change.settings import ESTIMATORS, MATRICES, ChangeSettings, SweepSettings
from sparsegui.analysis.change.simulation import Simulation
from sparsegui.analysis.change.statistics import bundled_statistics
from sparsegui.analysis.change.sweeps import FULL_FRAMES, NOTHING, sweep
from sparsegui.bundled import resource
from sparsegui.progress import silent

FRAMES = tifffile.imread(resource("samples", "change", "synthetic motion.tif")).astype(np.float32)
ODD = FRAMES[:6, 50:131, 60:163]
USUAL = bundled_statistics(8)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def share(frames, number, **settings):
    step = Simulation(frames, ChangeSettings(**settings)).step(number)
    return rms(step.estimate - step.truth) / rms(step.truth)


@pytest.mark.parametrize(("count", "noise"), [(1, 40), (5, 12), (16, 1.3), (64, 1.3), (16, 0)])
def test_every_matrix_uses_all_the_light_and_the_optimal_one_is_no_worse(count, noise):
    errors = {}
    for kind in MATRICES:
        matrix = sampling_matrix(kind, count, USUAL, noise)
        assert matrix.shape == (count, 64) and np.abs(matrix).sum(0).max() == pytest.approx(1)
        errors[kind] = expected_error(USUAL, matrix, noise)
    assert errors["optimal"] <= errors["wdpc"] * (1 + 1e-9)


def test_water_filling_gives_no_light_to_rows_that_noise_would_drown():
    lit = [sampling_matrix("wdpc", 32, USUAL, noise).any(axis=1).sum() for noise in (0, 3, 30)]
    assert lit[0] == 32 > lit[1] > lit[2] > 0


def test_the_linear_estimate_and_its_error_agree_with_a_regression_on_gaussian_scenes():
    random, matrix = np.random.default_rng(0), sampling_matrix("dpc", 8, USUAL, 2)
    scene, change = np.hsplit(random.multivariate_normal(np.zeros(128), USUAL.moments, 40_000), 2)
    seen = np.hstack([scene, (scene + change) @ matrix.T]) + random.normal(0, 2, (40_000, 72))
    theirs = rms(seen @ np.linalg.lstsq(seen, change)[0] - change)
    assert rms(seen @ linear_estimator(USUAL, matrix, 2) - change) == pytest.approx(
        theirs, rel=0.003
    )
    assert expected_error(USUAL, matrix, 2) == pytest.approx(theirs, rel=0.01)


@given(st.integers(0, 99), st.sampled_from(list(penalised.PENALTIES)))
def test_each_penalty_has_its_true_adjoint_and_size(seed, kind):
    random, penalty = np.random.default_rng(seed), penalised.PENALTIES[kind]
    forward = penalty.forward(image := random.normal(size=(16, 24)))
    dual = random.normal(size=forward.shape)
    dual[..., -1, :] = dual[..., -1] = 0  # where a gradient has no value
    assert np.sum(forward * dual) == pytest.approx(np.sum(image * penalty.adjoint(dual)))
    assert np.sum(forward**2) <= penalty.size * np.sum(image**2)


def test_total_variation_reaches_the_minimum_of_the_joint_problem():
    random, matrix = np.random.default_rng(0), sampling_matrix("dpc", 16, USUAL, 1)
    reference, change = random.normal(100, 20, (8, 8)), 40.0 * np.tri(8)
    measured = matrix @ (reference + change).ravel()

    def cost(both):
        earlier, difference = both[:64], both[64:].reshape(8, 8)
        misfit = np.sum((earlier - reference.ravel()) ** 2)
        misfit += np.sum((matrix @ (earlier + both[64:]) - measured) ** 2)
        edges = sum(np.sqrt(np.diff(difference, axis=at) ** 2 + 1e-4).sum() for at in (0, 1))
        return misfit / 2 + edges / (penalised.SPREAD * 8)

    found = penalised.penalised_difference(
        "tv-anisotropic", reference, measured[None], matrix, 1, 8, silent
    )
    ours = minimize(lambda earlier: cost(np.r_[earlier, found.ravel()]), reference.ravel()).fun
    assert ours < 1.02 * minimize(cost, np.r_[reference.ravel(), change.ravel()]).fun


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_all_measurements_without_noise_are_exact_at_any_size(estimator):
    for matrix in ("optimal", "pc", "gaussian"):
        exact = {"measurements": 64, "snr": np.inf, "estimator": estimator, "matrix": matrix}
        assert share(ODD, 3, **exact) < 1e-3


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("block", ["8", "16"])
def test_every_estimator_beats_answering_that_nothing_changed(estimator, block):
    measurements = int(block) ** 2 // 4
    assert (
        share(ODD, 3, estimator=estimator, matrix="dpc", block=block, measurements=measurements)
        < 0.95
    )


def test_the_default_beats_the_papers_estimators_and_is_of_use_in_heavy_noise():
    assert share(FRAMES, 9) < 0.8 * min(share(FRAMES, 9, estimator=each) for each in ("l2", "tv"))
    assert share(FRAMES, 9, snr=10) < 0.95
    assert share(FRAMES, 9, snr=0, learn=0) < 1.02


def test_the_scored_frames_are_not_learned_from():
    other = FRAMES.copy()
    other[8:] = other[8:, ::-1]
    first, second = (Simulation(each, ChangeSettings()) for each in (FRAMES, other))
    assert first.learned == 8 and np.array_equal(
        first.statistics.moments, second.statistics.moments
    )
    assert np.array_equal(first.statistics.past, FRAMES[:8])
    assert Simulation(FRAMES[:2], ChangeSettings()).statistics is USUAL


def test_the_closed_loop_gives_one_answer_in_any_order_and_spans_a_lag():
    settings = ChangeSettings("l2", closed_loop=True, lag=2, learn=0)
    forward, jumping = Simulation(ODD, settings), Simulation(ODD, settings)
    steps = list(forward.steps())
    for number in (3, 0, 2):
        np.testing.assert_array_equal(jumping.step(number).estimate, steps[number].estimate)
    np.testing.assert_array_equal(steps[3].truth, ODD[5] - ODD[3])
    assert rms(steps[3].estimate - steps[3].truth) < 0.7 * rms(steps[3].truth)


def test_a_sweep_has_a_curve_each_and_both_references():
    *_, found = sweep(ODD[:2], ChangeSettings("l2"), SweepSettings("snr"), silent)
    assert list(found.curves) == [NOTHING, FULL_FRAMES, *MATRICES.values()]
    assert found.curves[NOTHING] == pytest.approx(rms(ODD[1] - ODD[0]))
    assert found.curves[FULL_FRAMES][2] == pytest.approx(2**0.5 * rms(ODD[:2]) / 10, rel=1e-4)
    assert found.curves["Optimal"][-1] < 0.7 * found.curves["Optimal"][0]
