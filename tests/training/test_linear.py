import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.model.file import load_model


def f1_on_held_back(folders, model):
    found = vc.segment(vc.read_photograph(folders[0] / "1.png"), model=model)
    return f1_score(found.vessels, vc.read_mask(folders[2] / "1_manual.tif"))


@pytest.mark.parametrize("kind", ["paper", "poster"])
def test_a_model_trained_on_folders_segments(folders, tmp_path, command, kind):
    output = command("train", *folders, "--kind", kind, "--out", tmp_path / "own.json").stdout
    model = load_model(tmp_path / "own.json")
    assert model.pairwise_feature == {"paper": "morphology", "poster": "enhancement"}[kind]
    assert ("local_contrast, θp" in output) == (kind == "poster")
    assert f1_on_held_back(folders, tmp_path / "own.json") > 0.72


def test_a_missing_label_is_named(folders, tmp_path, command):
    (folders[2] / "1_manual.tif").unlink()
    with pytest.raises(vc.VesselError, match=r"0 masks named after 1\.png"):
        command("train", *folders, "--out", tmp_path / "own.json")
