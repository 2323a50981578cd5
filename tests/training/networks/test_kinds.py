import math

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_dilation, binary_opening

import napari_vesselcrf as vc
from napari_vesselcrf.anatomy.landmarks import find_landmarks
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.io.tables import write_table
from napari_vesselcrf.model.file import load_model, read_network
from napari_vesselcrf.model.networks import AnatomyNetwork, ClassNetwork
from napari_vesselcrf.morphometry.artery_map import ArteryMap

pytest.importorskip("torch", reason="PyTorch is in the train extra")

from napari_vesselcrf.training.networks import anatomy, batches, classes, descent, vessels
from napari_vesselcrf.training.networks.graphs import from_onnx

WINDOW = np.s_[170:470, 20:320]


@pytest.fixture(autouse=True)
def small_networks(monkeypatch):
    for kind in (vessels, classes, anatomy):
        monkeypatch.setattr(kind, "WIDTHS", (8, 16, 16, 16))
    monkeypatch.setattr(vessels, "SCENE_SIDE", 192)
    monkeypatch.setattr(classes, "SCENE_SIDE", 192)
    monkeypatch.setattr(classes, "PATCH", 128)
    monkeypatch.setattr(vessels, "PATCH", 96)
    monkeypatch.setattr(anatomy, "SIDE", 128)
    monkeypatch.setattr(anatomy, "CLOSE_UP_DISC", 36)
    monkeypatch.setattr(batches, "POOL", 24)


@pytest.fixture
def listed(fundus, result, tmp_path):
    """Three labelled copies of one crop and an unlabelled one. Wide vessels are called veins."""
    mask, measured = result.vessels[WINDOW], result.measurements
    veins = mask & binary_dilation(binary_opening(mask, iterations=2), iterations=2)
    Image.fromarray(np.dstack([mask & ~veins, mask & False, veins]) * np.uint8(255)).save(
        tmp_path / "av.png"
    )
    vc.write_mask(tmp_path / "mask.png", mask)
    row, column = np.subtract(measured.disc_centre, (170, 20)).tolist()
    labels = {"vessels": "mask.png", "artery_vein": "av.png", "disc_x": column, "disc_y": row}
    rows = [
        {"image": f"{index}.png", "set": "AB"[index % 2], "disc_diameter": measured.disc_diameter}
        | (labels if index < 3 else {})
        for index in range(4)
    ]
    for entry in rows:
        Image.fromarray(fundus[WINDOW]).save(tmp_path / entry["image"])
    Image.new("RGB", (99, 99)).save(tmp_path / "blank.png")
    write_table(tmp_path / "list.csv", list(rows[0]), [*rows, {"image": "blank.png"}])
    return tmp_path / "list.csv"


def test_fine_tuning_learns_a_style_that_no_threshold_gives(folders, tmp_path, command):
    """This user leaves thin vessels out, and draws the rest generously."""
    for path in folders[2].iterdir():
        vc.write_mask(path, binary_dilation(binary_opening(vc.read_mask(path), iterations=2)))
    command(
        "train", *folders, "--kind", "fine-tune", "--steps", 120, "--out", tmp_path / "own.onnx"
    )
    image, truth = (
        vc.read_photograph(folders[0] / "1.png"),
        vc.read_mask(folders[2] / "1_manual.tif"),
    )
    before = vc.segment(image).probability
    best_before = max(f1_score(before > level, truth) for level in np.arange(0.05, 0.9, 0.05))
    assert (
        f1_score(vc.segment(image, model=tmp_path / "own.onnx").vessels, truth) > best_before + 0.02
    )
    old, new = (
        from_onnx(load_model(m).graph).state_dict() for m in ("network", tmp_path / "own.onnx")
    )
    assert [name for name in old if old[name].equal(new[name])] == []


def test_the_threshold_alone_follows_generous_labels(folders, tmp_path, command):
    command("train", *folders, "--kind", "threshold", "--out", tmp_path / "own.onnx")
    assert load_model(tmp_path / "own.onnx").bias > load_model("network").bias


def test_a_network_resumes_where_it_stopped_and_learns_vessels(
    listed, fundus, result, tmp_path, command, monkeypatch
):
    arguments = ("train", listed, "--kind", "network", "--steps", 160, "--out", tmp_path / "n.onnx")
    steps, descend = [], descent.Descent._descend

    def descend_or_stop(self, rate):
        steps.append(self.step)
        if len(steps) == 75:
            raise KeyboardInterrupt
        descend(self, rate)

    monkeypatch.setattr(descent, "SAVE_EVERY", 10)
    monkeypatch.setattr(descent.Descent, "_descend", descend_or_stop)
    assert command(*arguments).exit_code != 0
    assert not (tmp_path / "n.onnx").exists()
    assert command(*arguments).exit_code == 0
    assert steps == [*range(1, 76), *range(71, 161)]
    assert not list(tmp_path.glob("*.checkpoint"))
    found = vc.segment(fundus[WINDOW], model=tmp_path / "n.onnx")
    assert f1_score(found.vessels, result.vessels[WINDOW]) > 0.65


def test_a_disc_network_finds_the_disc(listed, fundus, result, tmp_path, command):
    command("train", listed, "--kind", "disc", "--steps", 160, "--out", tmp_path / "d.onnx")
    model = read_network(tmp_path / "d.onnx", AnatomyNetwork)
    disc = find_landmarks(
        np.ascontiguousarray(fundus[WINDOW]), result.fov[WINDOW].copy(), model
    ).disc
    assert math.dist(np.add(disc.centre, (170, 20)), result.measurements.disc_centre) < 20
    assert disc.diameter == pytest.approx(result.measurements.disc_diameter, rel=0.25)


def test_a_class_network_learns_its_labels(listed, fundus, result, tmp_path, command):
    command("train", listed, "--kind", "classes", "--steps", 200, "--out", tmp_path / "c.onnx")
    model, diameter = (
        read_network(tmp_path / "c.onnx", ClassNetwork),
        result.measurements.disc_diameter,
    )
    found = ArteryMap.predicted(fundus[WINDOW], result.fov[WINDOW].copy(), diameter, model)
    red, _, blue = np.moveaxis(vc.read_photograph(tmp_path / "av.png") > 0, -1, 0)
    assert (found.at(np.argwhere(red)) > np.median(found.at(np.argwhere(blue)))).mean() > 0.8
