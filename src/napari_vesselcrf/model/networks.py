"""The networks, for vessels, their classes and the anatomy, each with its own input."""

import json
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field

from napari_vesselcrf.core.arrays import Array, Plane, disk
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.io.versions import Upgrades
from napari_vesselcrf.model import runtime
from napari_vesselcrf.model.contrast import brightness_and_contrast, local_contrast
from napari_vesselcrf.model.roles import LandmarkMaps, Unary
from napari_vesselcrf.model.stored import StoredModel
from napari_vesselcrf.model.view import View

_MIRRORS = ((), (2,), (1,), (1, 2))
UPGRADES: Upgrades = {
    1: lambda old: (
        old | {"stride": 32, "ridge_gain": 0.3, "pixel_gain": 0, "border": 0, "has_classes": True}
    )
}


class Network(StoredModel):
    """An ONNX graph, which also holds the other fields."""

    version: Literal[2] = 2
    stride: int = Field(ge=1, le=256, description="The input's sides are multiples of this")
    graph: bytes = Field(repr=False, exclude=True)

    def to_bytes(self) -> bytes:
        """The ONNX file."""
        return self.graph

    def with_settings(self, description: str) -> Self:
        """The same graph with the fields in this JSON."""
        return self.model_validate(json.loads(description) | {"graph": self.graph})

    def run(self, channels: Array, flips: int = 1) -> Array:
        """The mean logits for the input and its first ``flips - 1`` mirror images."""
        first, *others = (
            np.flip(runtime.run(self.graph, np.flip(channels, axes), self.stride), axes)
            for axes in _MIRRORS[:flips]
        )
        return sum(others, first) / flips if others else first


class VesselNetwork(Network):
    """The learned unary."""

    role: Literal["vessels"] = "vessels"
    bias: float
    crf: Crf
    ridge_gain: float = Field(ge=0, description="Lifts ridges that stop just short of a half")
    pixel_gain: float = Field(ge=0, description="Log-odds added for each unit of coarseness")
    border: int = Field(default=8, ge=0, le=64, description="Empty pixels put round its input")
    has_classes: bool = Field(default=False, description="A second output tells arteries")

    @staticmethod
    def inputs(view: View) -> Array:
        """Red and green contrast."""
        return local_contrast(view)

    def unary(self, view: View, parameters: Parameters | None = None) -> Unary:
        """Score each pixel; a network has no use for ``parameters``."""
        contrast = self.inputs(view)
        # The network takes the rim for a vessel where the field touches the edge of its input.
        score = runtime.run(self.graph, contrast, self.stride, self.border)[0]
        ridges = cv2.morphologyEx(np.minimum(score, 0), cv2.MORPH_TOPHAT, disk(2))
        margin = self.pixel_gain * view.coarseness
        return Unary(score + self.ridge_gain * ridges + (self.bias + margin), -contrast[1], margin)

    def artery_score(self, view: View) -> Plane:
        """The second output, of a network that ``has_classes``."""
        return self.run(self.inputs(view))[1]

    @property
    def takes_parameters(self) -> bool:
        """Only the disc's diameter matters to it."""
        return False

    @property
    def map_labels(self) -> list[str]:
        """The keys of ``maps``."""
        return ["Red contrast", "Green contrast"]

    def maps(self, view: View, parameters: Parameters | None = None) -> dict[str, Plane]:
        """The inputs, by name."""
        return dict(zip(self.map_labels, self.inputs(view), strict=True))


class ClassNetwork(Network):
    """Artery against vein, from colour and from a long stretch of each vessel."""

    role: Literal["classes"] = "classes"
    temperature: float = Field(gt=0, description="Divides the logits, to calibrate them")

    @staticmethod
    def inputs(view: View) -> Array:
        """Red, green and blue contrast."""
        return local_contrast(view, channels=3)

    def artery_score(self, view: View, flips: int = 2) -> Plane:
        """Log-odds of artery against vein."""
        return self.run(self.inputs(view), flips)[0] / np.float32(self.temperature)


class AnatomyNetwork(Network):
    """The disc, the fovea and the temporal side."""

    role: Literal["anatomy"] = "anatomy"
    overview_field: float = Field(ge=64, le=2048)

    @staticmethod
    def inputs(view: View) -> Array:
        """Red and green brightness, and green contrast."""
        return brightness_and_contrast(view)

    def landmarks(self, view: View, *, flips: int = 1) -> LandmarkMaps:
        """The mean over the view and its first ``flips - 1`` mirror images."""
        return LandmarkMaps(*self.run(self.inputs(view), flips))
