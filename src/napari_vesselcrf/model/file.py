"""Read model files, and gather the set of models for a run."""

import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike, reading
from napari_vesselcrf.io.versions import parse_versioned
from napari_vesselcrf.model import linear, networks, runtime
from napari_vesselcrf.model.estimators import read_estimators
from napari_vesselcrf.model.grading import Grader
from napari_vesselcrf.model.linear import LinearModel
from napari_vesselcrf.model.networks import (
    AnatomyNetwork,
    ClassNetwork,
    Network,
    VesselNetwork,
)
from napari_vesselcrf.model.roles import Models, VesselModel

Kind = TypeVar("Kind", bound=Network)
StoredVesselModel = LinearModel | VesselNetwork
ModelChoice = PathLike | VesselModel | Models
SHIPPED = Path(__file__).parent / "shipped"
SHIPPED_MODELS = {"network": "network.onnx", "paper": "paper.json"}
DEFAULT_MODEL = "network"
MAX_BYTES = 100_000_000


def load_models(model: ModelChoice = DEFAULT_MODEL) -> Models:
    """The shipped set of models, with ``model`` for the vessels.

    Parameters
    ----------
    model : "network", "paper", the path of a model file, a vessel model, or a whole set
        A model that brings its own estimators or its own classes keeps them.
    """
    if isinstance(model, Models):
        return model
    vessels, shipped = load_model(model) if isinstance(model, str | os.PathLike) else model, _set()
    has_classes = isinstance(vessels, VesselNetwork) and vessels.has_classes
    return replace(
        shipped,
        vessels=vessels,
        estimators=vessels.estimators if isinstance(vessels, LinearModel) else shipped.estimators,
        classes=vessels if has_classes else shipped.classes,  # type: ignore[arg-type]
    )


def load_model(model: PathLike) -> StoredVesselModel:
    """A shipped vessel model by name, or the one in a ``.json`` or ``.onnx`` file."""
    if model in SHIPPED_MODELS:
        return _shipped(model)
    path = Path(model)
    if not path.suffix and not path.exists():
        raise VesselError(f"There is no model '{model}'; use network, paper or a model file.")
    if path.suffix.lower() == ".onnx":
        return read_network(path, VesselNetwork)
    with reading(path, "a model"):
        return parse_versioned(LinearModel, _content(path), linear.UPGRADES)


def read_network(path: Path, kind: type[Kind]) -> Kind:
    """The network in an ONNX file, which must be of this ``kind``."""
    with reading(path, "a model"):
        graph = _content(path)
        try:
            fields = json.loads(runtime.description(graph))
        except Exception:  # onnxruntime's errors share no base class
            raise VesselError("it is damaged, or was not written by vesselcrf train") from None
        return parse_versioned(kind, fields | {"graph": graph}, networks.UPGRADES)


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise VesselError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
    return path.read_bytes()


@cache
def _shipped(name: str) -> StoredVesselModel:
    return load_model(SHIPPED / SHIPPED_MODELS[name])


@cache
def _set() -> Models:
    network = _shipped(DEFAULT_MODEL)
    assert isinstance(network, VesselNetwork)
    return Models(
        vessels=network,
        estimators=read_estimators(SHIPPED / "estimators.json"),
        guide=network,
        classes=read_network(SHIPPED / "classes.onnx", ClassNetwork),
        anatomy=read_network(SHIPPED / "anatomy.onnx", AnatomyNetwork),
        grading=parse_versioned(Grader, _content(SHIPPED / "gradability.json")),
    )
