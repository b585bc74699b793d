import os
from pathlib import Path

import numba
import pytest
from numba.core.serialize import dumps

from sparsegui import kernels

V3 = dict.fromkeys(kernels.BASELINE_FEATURES.split(), True)


@pytest.mark.parametrize(
    ("features", "shipped", "target"),
    [
        (V3 | {"avx512f": True}, True, "x86-64-v3"),
        (V3 | {"avx512f": True}, False, None),
        (V3 | {"fma": False}, True, None),
        ({"neon": True}, True, None),
    ],
)
def test_shipped_kernels_are_only_for_a_processor_that_runs_them(
    monkeypatch, tmp_path, features, shipped, target
):
    monkeypatch.setattr(kernels, "SHIPPED", tmp_path if shipped else tmp_path / "absent")
    monkeypatch.setattr(kernels.binding, "get_host_cpu_features", lambda: features)
    monkeypatch.setattr(numba.core.config, "reload_config", lambda: None)
    monkeypatch.setattr(os, "environ", {})
    chosen = kernels._choose_processor()
    assert os.environ.get("NUMBA_CPU_NAME") == target
    assert ("avx512f" in chosen) == (not shipped)


def test_no_other_module_asks_what_the_processor_can_do() -> None:
    """Its sizes would not be those that the shipped kernels were compiled with."""
    files = Path(kernels.__file__).parent.rglob("*.py")
    assert [at.name for at in files if b"get_host_cpu" in at.read_bytes()] == ["kernels.py"]


def test_a_shipped_kernel_is_loaded_by_its_own_version_alone(monkeypatch, tmp_path):
    def double(value):
        return 2 * value

    monkeypatch.setattr(kernels, "SHIPPED", tmp_path)
    (built := numba.njit(double))(1)
    ((signature, compiled),) = built.overloads.items()
    name = kernels.shipped_name(double, signature, compiled.codegen)
    (tmp_path / name).write_bytes(dumps(compiled._reduce()))
    loaded = kernels.kernel()(double)
    assert loaded(21) == 42 and not loaded.stats.cache_misses
    monkeypatch.setattr(kernels, "__version__", "next")
    assert kernels.shipped_name(double, signature, compiled.codegen) != name
