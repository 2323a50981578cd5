"""What a model gives the CRF, and the settings that every model has."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.core.parameters import Frozen
from napari_vesselcrf.crf import Crf


@dataclass(frozen=True)
class Unary:
    score: Plane  # log-odds of vessel
    pairwise_feature: Plane
    artery_score: Plane | None = None  # log-odds of artery against vein


class Settings(Frozen):
    version: Literal[1] = 1
    name: str
    working_disc: float = Field(ge=32, le=400, description="Disc diameter after resampling")
    bias: float
    crf: Crf
