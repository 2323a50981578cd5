import numpy as np
import pytest
from PIL import Image

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score, score
from napari_vesselcrf.io.tables import read_table
from napari_vesselcrf.model.estimators import read_estimators
from napari_vesselcrf.model.file import load_model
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


def test_fine_tuning_learns_the_users_style(folders, tmp_path, command):
    pytest.importorskip("torch", reason="PyTorch is in the train extra")
    command("train", *folders, "--kind", "fine-tune", "--steps", 30, "--out", tmp_path / "own.onnx")
    assert (
        f1_on_held_back(folders, tmp_path / "own.onnx") > f1_on_held_back(folders, "network") + 0.01
    )
    assert not list(tmp_path.glob("*.checkpoint"))


def test_calibration_fits_lines_that_grow_with_the_photograph(folders, tmp_path, command):
    output = command("calibrate", *folders, "--per-set", 1, "--out", tmp_path / "lines.json").stdout
    assert "R²" in output
    estimators = read_estimators(tmp_path / "lines.json")
    assert all(line.slope > 0 for line in estimators.lines.values())


def test_a_missing_label_is_named(folders, tmp_path, command):
    (folders[2] / "1_manual.tif").unlink()
    with pytest.raises(vc.VesselError, match=r"0 masks named after 1\.png"):
        command("train", *folders, "--out", tmp_path / "own.json")


def test_metrics_count_only_inside_the_field():
    truth, found, fov = np.zeros((3, 20, 20), bool)
    truth[4], found[4, :10], found[8, :5], found[15], fov[:10] = True, True, True, True, True
    scores = score(found, truth, fov, reflex=truth).by_column()
    expected = {
        "Se": 0.5,
        "Sp": 175 / 180,
        "Pr": 2 / 3,
        "F1": 4 / 7,
        "clDice": 4 / 7,
        "Reflex miss": 0.5,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["MCC"] == pytest.approx(np.corrcoef(found[fov], truth[fov])[0, 1])


def test_the_published_masks_give_the_papers_table_4(data, tmp_path, command):
    masks = ["--masks", data / "HRF" / "published_masks", "--out", tmp_path / "scores.csv"]
    command("evaluate", data / "index.csv", "--set", "HRF", *masks)
    mean = read_table(tmp_path / "scores.csv", "image")[-1]
    published = {
        "se": 0.7669,
        "sp": 0.9725,
        "pr": 0.7407,
        "f1": 0.7503,
        "g_mean": 0.8636,
        "mcc": 0.7267,
    }
    assert {name: round(float(mean[name]), 4) for name in published} == published
    assert float(mean["reflex_miss"]) == pytest.approx(0.069, abs=5e-4)


@pytest.mark.parametrize(("model", "least"), [("network", 0.8), ("paper", 0.72)])
def test_shipped_models_hold_their_accuracy_on_drive(data, command, model, least):
    output = command("evaluate", data / "index.csv", "--set", "DRIVE", "--model", model).stdout
    assert float(output.splitlines()[-1].split()[5]) > least
