import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.datasets import DIGITS, FUSION, METAL, SHARED, scorer
from sparsegui.cli.process import tune
from sparsegui.descriptors.pretrained.weights import FILE, own_weights
from sparsegui.files.images.writer import write_image
from sparsegui.imaging.image import Image
from tests.scenes import focus_pair, photograph

# Tests run without the pretrained weights, unless they ask for the `weights` fixture.
FETCHED = Path(os.environ.setdefault("SPARSEGUI_TEST_MODELS", str(own_weights().parent)))
tune()  # as the command does, which saves page faults and collections
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The log, the indexes and the objectives go here, in place of the user's own folders.
os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(
    prefix="sparsegui-tests-"
)
os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"]
os.environ["SPARSEGUI_MODELS"] = os.environ["XDG_STATE_HOME"]
atexit.register(shutil.rmtree, os.environ["XDG_STATE_HOME"], ignore_errors=True)
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
# For a long search: pytest --hypothesis-profile=long
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=2000
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_sets():
    if not FUSION.is_dir():
        pytest.skip(f"the public test sets are not in {SHARED}; set SPARSEGUI_SHARED")
    return FUSION


@pytest.fixture(scope="session")
def digit_sets(public_sets):
    return DIGITS


@pytest.fixture(scope="session")
def metal(public_sets):
    return METAL


@pytest.fixture(scope="session")
def reference_metrics(public_sets):
    return scorer()


@pytest.fixture
def weights(monkeypatch):
    if not (FETCHED / FILE).is_file():
        pytest.skip("the pretrained descriptor is not here; run `sparsegui models fetch`")
    monkeypatch.setenv("SPARSEGUI_MODELS", str(FETCHED))
    return FETCHED


@pytest.fixture(params=["with weights", "without weights"])
def either_way(request):
    """Whether the pretrained weights are there."""
    return request.param == "with weights" and bool(request.getfixturevalue("weights"))


@pytest.fixture
def pair_files(tmp_path):
    paths = [tmp_path / "near.png", tmp_path / "far.png"]
    for path, frame in zip(paths, focus_pair(photograph()), strict=True):
        write_image(path, Image(frame))
    return paths
