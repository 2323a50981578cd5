"""Find, read and identify models."""

import hashlib
import json
from functools import cache
from pathlib import Path

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike, reading
from napari_vesselcrf.io.versions import parse_versioned
from napari_vesselcrf.model import runtime
from napari_vesselcrf.model.estimators import SHIPPED, Estimators, shipped_estimators
from napari_vesselcrf.model.linear import LinearModel
from napari_vesselcrf.model.network import NetworkModel

Model = LinearModel | NetworkModel
SHIPPED_MODELS = {"network": "network.onnx", "paper": "paper.json"}
DEFAULT_MODEL = "network"
MAX_BYTES = 100_000_000


def load_model(model: PathLike | Model) -> Model:
    """A shipped model by name, or the model in a ``.json`` or ``.onnx`` file."""
    if isinstance(model, Model):
        return model
    if model in SHIPPED_MODELS:
        return _shipped(model)
    if not Path(model).suffix and not Path(model).exists():
        raise VesselError(f"There is no model '{model}'; use network, paper or a model file.")
    return _read(model)


@cache
def shipped_network() -> NetworkModel:
    model = _shipped("network")
    assert isinstance(model, NetworkModel)
    return model


@cache
def _shipped(name: str) -> Model:
    return _read(SHIPPED / SHIPPED_MODELS[name])


def _read(path: PathLike) -> Model:
    with reading(path, "a model") as file:
        if file.stat().st_size > MAX_BYTES:
            raise VesselError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
        content = file.read_bytes()
        if file.suffix.lower() != ".onnx":
            return parse_versioned(LinearModel, content)
        try:
            fields = json.loads(runtime.description(content))
        except Exception:  # onnxruntime's errors share no base class
            raise VesselError("it is damaged, or was not written by vesselcrf train") from None
        return parse_versioned(NetworkModel, fields | {"graph": content})


def identity(model: Model) -> str:
    """The model's name and a digest that changes whenever its weights do."""
    return f"{model.name} {hashlib.sha256(model.to_bytes()).hexdigest()[:12]}"


def estimators_of(model: Model) -> Estimators:
    return model.estimators if isinstance(model, LinearModel) else shipped_estimators()
