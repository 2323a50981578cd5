"""The learned unary: a small network at a scale set by the optic disc."""

import cv2
import numpy as np
from pydantic import Field

from napari_vesselcrf.core.arrays import Mask, Plane, Rgb, disk
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.model import runtime
from napari_vesselcrf.model.contrast import local_contrast
from napari_vesselcrf.model.unary import Settings, Unary

RIDGE_GAIN = 0.3


class NetworkModel(Settings):
    graph: bytes = Field(repr=False)  # the ONNX file, which also holds the other fields

    def unary(self, image: Rgb, fov: Mask, parameters: Parameters | None = None) -> Unary:
        contrast = local_contrast(image, fov, headroom=True)
        score, artery_score = runtime.run(self.graph, contrast)
        # A vessel thinner than a working pixel leaves a ridge that stops just short of a half.
        ridges = cv2.morphologyEx(np.minimum(score, 0), cv2.MORPH_TOPHAT, disk(2))
        return Unary(score + RIDGE_GAIN * ridges + self.bias, -contrast[1], artery_score)

    @property
    def map_labels(self) -> list[str]:
        return ["Red contrast", "Green contrast"]

    def maps(self, image: Rgb, fov: Mask, parameters: Parameters | None = None) -> dict[str, Plane]:
        return dict(zip(self.map_labels, local_contrast(image, fov, headroom=True), strict=True))

    def to_bytes(self) -> bytes:
        return self.graph
