import json
from dataclasses import replace

import numpy as np
import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.model.file import SHIPPED, load_model, load_models


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("m.json", None, "damaged"),
        ("m.onnx", None, "damaged"),
        ("m.json", {"version": 99}, "newer"),
        ("m.json", {"weights": [1]}, "one weight for each"),
        ("m.json", {"pairwise_feature": "other"}, "not installed"),
    ],
)
def test_a_bad_model_file_gets_one_line(fundus, tmp_path, name, change, cause):
    good = json.loads(load_model("paper").to_bytes())
    (tmp_path / name).write_text(json.dumps(good | change) if change else "nonsense")
    with pytest.raises(vc.VesselError, match=rf"^Cannot read {name} as a model: .*{cause}.*\.$"):
        vc.segment(fundus, model=tmp_path / name)


@pytest.mark.parametrize(
    ("name", "identity"),
    [("network.onnx", "own"), ("linear.json", "paper")],
)
def test_a_model_from_release_0_1_gives_the_mask_that_it_gave(released, name, identity):
    image, model = vc.read_photograph(released / "photographs" / "automatic.jpg"), released / name
    found = vc.segment(image, model=model, disc_diameter=100, calibre=7, fov=np.ones((200, 200)))
    assert f1_score(found.vessels, vc.read_mask(released / f"{model.stem}_vessels.png")) > 0.995
    assert found.model.split()[0] == identity


def test_a_network_from_release_0_1_keeps_its_own_classes(released):
    models = load_models(released / "network.onnx")
    assert models.classes is models.vessels


def test_every_stage_uses_the_models_that_it_is_given(crops, tmp_path, monkeypatch):
    models = load_models()

    class Veins:
        identity, working_disc = "veins only", 64

        def artery_score(self, view):
            return np.full(view.fov.shape, -5, np.float32)

    monkeypatch.setattr("napari_vesselcrf.model.file._set", None)
    case = vc.analyse(crops(tmp_path / "eye.png"), model=replace(models, classes=Veins()))
    assert set(vc.measure(case).classes) == {"vein"}
    assert case.record.made_from.models == models.identities | {"classes": "veins only"}


def test_shipped_weights_stay_small():
    sizes = [path.stat().st_size for path in SHIPPED.iterdir()]
    assert max(sizes) < 3e6
    assert sum(sizes) < 15e6
