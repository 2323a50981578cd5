import numpy as np
import pytest
from PIL import Image

import napari_vesselcrf as vc
from napari_vesselcrf.training import linear

WINDOWS = [np.s_[130:430, 30:330], np.s_[230:530, 30:330]]


@pytest.fixture
def folders(fundus, result, tmp_path, monkeypatch):
    """A user's two photographs, labelled a little wider than the shipped network draws."""
    monkeypatch.setattr(linear, "TRAINING_PIXELS", 100_000)
    labels = result.probability > 0.15
    for name in ("images", "labels"):
        (tmp_path / name).mkdir()
    for index, window in enumerate(WINDOWS):
        Image.fromarray(fundus[window]).save(tmp_path / "images" / f"{index}.png")
        vc.write_mask(tmp_path / "labels" / f"{index}_manual.tif", labels[window])
    return tmp_path / "images", "--labels", tmp_path / "labels"
