from pathlib import Path

import cv2
import pytest
from hypothesis import settings
from PIL import Image
from skimage.data import retina
from typer.testing import CliRunner

import napari_vesselcrf as vc
from napari_vesselcrf.cli import app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not (DATA / "index.csv").exists():
        pytest.skip("the labelled public photographs are not in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def fundus():
    return cv2.resize(retina(), (706, 706), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="session")
def result(fundus):
    return vc.segment(fundus)


@pytest.fixture
def fundus_file(fundus, tmp_path):
    path = tmp_path / "photographs" / "eye.png"
    path.parent.mkdir()
    Image.fromarray(fundus).save(path, compress_level=1)
    return path


@pytest.fixture
def command():
    """Run vesselcrf in this process. A VesselError is raised rather than printed."""
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def private_drafts(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")
