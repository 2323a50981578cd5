import runpy

import numba
import numpy as np
import pytest

from napari_vesselcrf.core.kernels import kernel
from napari_vesselcrf.crf import kernel as crf_kernel
from napari_vesselcrf.features import lines


@pytest.fixture
def nowhere_to_cache(tmp_path, monkeypatch):
    """Permissions would not stop root, so numba's only choice is a folder inside a file."""
    (tmp_path / "file").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")


def fill(values):
    values[0] = 1


def test_kernels_run_with_nowhere_to_cache(nowhere_to_cache):
    for module in (lines, crf_kernel):
        runpy.run_path(module.__file__)
    kernel(fill)(values := np.zeros(1))
    assert values[0] == 1


def test_kernels_are_cached_where_they_can_be(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    kernel(fill)(np.zeros(1))
    assert list(tmp_path.rglob("*.nbc"))
