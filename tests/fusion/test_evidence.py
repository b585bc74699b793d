import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

from sparsegui import fuse
from sparsegui.analysis.fusion.activity import fine_detail, sharpness_map
from sparsegui.analysis.fusion.comparison import compare_methods
from sparsegui.analysis.fusion.evidence import block_class_map, inspect_patch
from sparsegui.analysis.fusion.settings import METHODS, FusionSettings
from sparsegui.analysis.fusion.sources import Sources
from sparsegui.sparse.dictionary import bundled_dictionary
from tests.scenes import focus_pair, focus_stack, grey, photograph

PAIR = focus_pair(grey(photograph("chelsea")))


def test_the_sharpness_shown_is_the_one_that_voted():
    evidence = inspect_patch(fuse(PAIR), 250, 101)
    details = (fine_detail(frame.astype(np.float32)) for frame in PAIR)
    voted = [sharpness_map(each, evidence.coder)[25, 62] for each in details]
    assert [code.sharpness for code in evidence.codes] == pytest.approx(voted, rel=1e-3)
    assert evidence.used == 1


def test_the_papers_evidence_is_the_patchs_own_code_on_its_class_dictionary():
    result = fuse(PAIR, method="block-sparse")
    evidence = inspect_patch(result, 60, 70)
    assert evidence.block_class == block_class_map(result)[70, 60]
    assert evidence.coder.name == evidence.block_class.name.lower()
    left, top, side = evidence.box
    patch = PAIR[0][top : top + side, left : left + side].ravel().astype(float)
    patch -= patch.mean()
    atoms, code = (
        bundled_dictionary(evidence.coder.name).atoms.astype(float),
        evidence.codes[0].pursuit,
    )
    path = orthogonal_mp(atoms.T, patch, n_nonzero_coefs=len(code.atoms), return_path=True).T
    np.testing.assert_allclose(code.coefficients, path[-1][code.indices], atol=0.01)
    np.testing.assert_allclose(code.errors[1:], (patch - path @ atoms).std(axis=1), atol=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_any_corner_of_a_long_stack_can_be_inspected(method):
    result = fuse(focus_stack(grey(photograph())[:45, :123], 10), "focus", method, False)
    for x, y in ((0, 0), (122, 44)):
        evidence = inspect_patch(result, x, y)
        left, top, side = evidence.box
        assert left <= x < left + side and top <= y < top + side
        assert evidence.used in [code.source for code in evidence.codes]


def test_compared_scores_are_the_independent_scorers(reference_metrics):
    pair = focus_pair(photograph("astronaut").repeat(2, axis=0))
    trials = compare_methods(Sources(pair), FusionSettings())
    assert [trial.result.settings.method for trial in trials] == list(METHODS)
    for trial in trials:
        expected = reference_metrics.score(
            *map(reference_metrics.to_grey, (*pair, trial.result.image))
        )
        assert list(vars(trial.scores).values()) == pytest.approx(
            [expected[key] for key in ("MI", "SF", "AG", "Q_ABF", "Q_Y")], rel=3e-3
        )
