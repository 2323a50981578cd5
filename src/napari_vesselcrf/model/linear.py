"""The published unary: a weighted sum of features."""

from typing import Self

import cv2
import numpy as np
from pydantic import Field, model_validator

from napari_vesselcrf import features
from napari_vesselcrf.core.arrays import Mask, Plane, Rgb
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.features.picture import prepare
from napari_vesselcrf.model.estimators import Estimators
from napari_vesselcrf.model.unary import Settings, Unary


class LinearModel(Settings):
    unary_features: tuple[str, ...] = Field(min_length=1)
    pairwise_feature: str
    weights: tuple[float, ...]
    estimators: Estimators

    @model_validator(mode="after")
    def _weights_fit_the_features(self) -> Self:
        for name in (*self.unary_features, self.pairwise_feature):
            if name not in features.available():
                raise ValueError(f"the feature '{name}' is not installed")
        if len(self.weights) != len(features.labels(self.unary_features)):
            raise ValueError("there must be one weight for each feature map")
        return self

    def unary(self, image: Rgb, fov: Mask, parameters: Parameters) -> Unary:
        picture = prepare(image, fov, self.working_disc)
        score = np.full(fov.shape, self.bias, np.float32)
        planes = features.compute(self.unary_features, picture, parameters)
        for weight, plane in zip(self.weights, planes, strict=True):
            cv2.scaleAdd(plane, weight, score, score)
        return Unary(score, features.compute([self.pairwise_feature], picture, parameters)[0])

    @property
    def map_labels(self) -> list[str]:
        return features.labels([*self.unary_features, self.pairwise_feature])

    def maps(self, image: Rgb, fov: Mask, parameters: Parameters) -> dict[str, Plane]:
        names = [*self.unary_features, self.pairwise_feature]
        planes = features.compute(names, prepare(image, fov, self.working_disc), parameters)
        return dict(zip(self.map_labels, planes, strict=True))

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"
