"""The published unary: a weighted sum of features."""

from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field, model_validator

from napari_vesselcrf import features
from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.threads import together
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.features.picture import prepare
from napari_vesselcrf.io.versions import Upgrades
from napari_vesselcrf.model.estimators import Estimators
from napari_vesselcrf.model.roles import Unary
from napari_vesselcrf.model.stored import StoredModel
from napari_vesselcrf.model.view import View

UPGRADES: Upgrades = {1: lambda old: old | {"pixel_gain": 0, "widest_reflex": 0}}


class LinearModel(StoredModel):
    """The vessel model of the paper."""

    version: Literal[2] = 2
    bias: float
    crf: Crf
    pixel_gain: float = Field(ge=0, description="Log-odds added for each unit of coarseness")
    widest_reflex: float = Field(ge=0, le=0.2, description="In disc diameters")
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

    def unary(self, view: View, parameters: Parameters) -> Unary:
        """The weighted sum of the features, whose ``parameters`` are in working pixels."""
        picture = prepare(view.image, view.fov, self.working_disc, self.widest_reflex)
        margin = self.pixel_gain * view.coarseness
        score = np.full(view.fov.shape, self.bias + margin, np.float32)
        pairwise, planes = together(
            lambda: features.compute([self.pairwise_feature], picture, parameters),
            lambda: features.compute(self.unary_features, picture, parameters),
        )
        for weight, plane in zip(self.weights, planes, strict=True):
            cv2.scaleAdd(plane, weight, score, score)
        return Unary(score, pairwise[0], margin)

    @property
    def takes_parameters(self) -> bool:
        """They set the lengths and scales of its features."""
        return True

    @property
    def map_labels(self) -> list[str]:
        """The keys of ``maps``."""
        return features.labels([*self.unary_features, self.pairwise_feature])

    def maps(self, view: View, parameters: Parameters) -> dict[str, Plane]:
        """Every feature's planes, by label."""
        names = [*self.unary_features, self.pairwise_feature]
        planes = features.compute(
            names, prepare(view.image, view.fov, self.working_disc, self.widest_reflex), parameters
        )
        return dict(zip(self.map_labels, planes, strict=True))
