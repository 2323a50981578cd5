"""Compile and load what Segment needs while the user is still choosing a photograph."""

import numpy as np

from napari_vesselcrf.model.file import SHIPPED_MODELS, load_model
from napari_vesselcrf.parameters import Parameters


def warm_up() -> None:
    image = np.random.default_rng(0).integers(255, size=(64, 64, 3), dtype=np.uint8)
    parameters = Parameters(**dict.fromkeys(Parameters.model_fields, 3))
    for model in map(load_model, SHIPPED_MODELS):
        unary = model.unary(image, np.ones((64, 64), bool), parameters)
        model.crf.solve(unary.score, unary.pairwise_feature)
