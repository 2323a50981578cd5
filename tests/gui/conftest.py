import os
import sys

import pytest
from driver import Driver


@pytest.fixture
def viewer(qtbot):
    import napari

    viewer = napari.Viewer()
    yield viewer
    viewer.close()


@pytest.fixture
def user(viewer):
    driver = Driver(viewer)
    yield driver
    driver.settle()


@pytest.fixture
def opened(user, fundus_file):
    user.open(fundus_file)
    return user


@pytest.fixture
def segmented(opened):
    opened.press("Segment")
    return opened


@pytest.fixture
def answer(monkeypatch):
    """Choose what the next file dialogs return."""

    def choose(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(f"qtpy.QtWidgets.QFileDialog.{name}", lambda *_: (str(path), ""))
        return path

    return choose


@pytest.fixture(autouse=True, scope="session")
def needs_a_display():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("a real window needs a display; scripts/check.py starts one")
