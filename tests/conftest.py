import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings
from PIL import Image
from skimage.data import retina
from typer.testing import CliRunner

import napari_vesselcrf as vc
from napari_vesselcrf.batch import run
from napari_vesselcrf.batch.job import do_job
from napari_vesselcrf.case.record import Caliper
from napari_vesselcrf.cli import app
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.review.decisions import Decision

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
def case(fundus_file):
    """One of everything that a person can do to a case."""
    corrections = Corrections(np.arange(200_100, 200_140), np.arange(226_000, 226_200))
    return (
        vc.analyse(fundus_file)
        .corrected(corrections)
        .noting(
            grader="Zoë <b>",
            note="<script>alert(1)</script>",
            decisions=[Decision(point=(3, 4), action="dismissed")],
            class_edits=[ClassEdit(point=(250, 130), kind="excluded")],
            calipers=[Caliper(name="=cmd()", line=((1, 2), (4, 6)), drawn_length=7)],
        )
    )


@pytest.fixture
def crops(fundus):
    """Write small, different photographs of the disc: ``crops(path, index)``."""

    def write(path, index=0):
        path.parent.mkdir(parents=True, exist_ok=True)
        crop = fundus[220 + 3 * index :][:200, 30:230]
        Image.fromarray(crop).save(path, "PNG", compress_level=1)
        return path

    return write


@pytest.fixture
def in_one_process(monkeypatch):
    """Starting workers would take longer than the test."""
    monkeypatch.setattr(run, "on_this_machine", lambda jobs, _: ((j, do_job(j)) for j in jobs))


@pytest.fixture
def released(tmp_path):
    """A copy of the files that release 0.1 wrote."""
    return shutil.copytree(Path(__file__).parent / "data" / "0.1", tmp_path / "0.1")


@pytest.fixture
def command():
    """Run vesselcrf in this process. A VesselError is raised rather than printed."""
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def private_drafts(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")
