import atexit
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.datasets import DIGITS, FUSION, METAL, SHARED, scorer
from sparsegui.cli import main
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

# The self-test compiles most kernels while the other process tests files, which need few. Then
# come the slowest folders, so that neither process is left alone with a long file at the end.
ORDER = "cli/test_self_test.py", "files", "gui", "cli", "denoising", "digits", "fusion"
ORDER += "collections", "saved", "workflows", "change", "api", "metallography"


def pytest_collection_modifyitems(items):
    places = [f"tests/{each}" for each in ORDER] + [""]
    items.sort(key=lambda item: [*map(item.nodeid.startswith, places)].index(True))


@pytest.fixture(autouse=True)
def quick_workers(request, monkeypatch):
    if sys.platform == "linux" and not request.node.get_closest_marker("spawning"):
        from tests.forking import Forking

        monkeypatch.setattr("sparsegui.workflows.batch.local_pool.SPAWN", Forking())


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


@pytest.fixture(scope="module")
def small_vocabulary():
    """For tests of an index's keeping, which need not wait for a thousand atoms to be learned."""
    import sparsegui.workflows.collections.index_files  # noqa: F401 (so that none keeps the 50)

    with pytest.MonkeyPatch.context() as patch:
        for name, module in list(sys.modules.items()):
            if ("retrieval" in name or name == "sparsegui.saved.indexes") and hasattr(
                module, "ATOMS"
            ):
                patch.setattr(module, "ATOMS", 50)
        yield


@pytest.fixture
def pair_files(tmp_path):
    paths = [tmp_path / "near.png", tmp_path / "far.png"]
    for path, frame in zip(paths, focus_pair(photograph()), strict=True):
        write_image(path, Image(frame))
    return paths


@pytest.fixture
def run(capsys):
    """Runs a command, checks its exit code, and gives its JSON and its messages."""

    def run(*words, code=0):
        assert main([*map(str, words), "--json"]) == code
        out, err = capsys.readouterr()
        return json.loads(out) if out else None, err

    return run
