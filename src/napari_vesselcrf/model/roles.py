"""What the stages need from each kind of model, and the one value that holds them all."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.model.estimators import Estimators
from napari_vesselcrf.model.view import View


@dataclass(frozen=True)
class Unary:
    """What a vessel model gives the CRF."""

    score: Plane  # log-odds of vessel
    pairwise_feature: Plane
    margin: float = 0.0  # the part of the score that only widens vessels to whole pixels


@dataclass(frozen=True)
class LandmarkMaps:
    """Log-odds, at the size of the view."""

    disc: Plane
    fovea: Plane  # peaks at its centre
    temporal: Plane  # around the disc, the side that faces the fovea


class Model(Protocol):
    """Any model."""

    @property
    def identity(self) -> str:
        """Its name, and a digest that changes whenever its weights do."""

    @property
    def working_disc(self) -> float:
        """The disc's diameter, in pixels, in the views that it expects."""


class VesselModel(Model, Protocol):
    """Gives the vessels."""

    @property
    def crf(self) -> Crf:
        """The CRF that was fitted to its unary."""

    @property
    def takes_parameters(self) -> bool:
        """Whether the feature parameters change its unary."""

    @property
    def map_labels(self) -> list[str]:
        """The keys of ``maps``."""

    def unary(self, view: View, parameters: Parameters) -> Unary:
        """Score each pixel."""

    def maps(self, view: View, parameters: Parameters) -> dict[str, Plane]:
        """What the model sees, by name."""


class GuideModel(Model, Protocol):
    """Sees vessels before any feature parameter is known, and sees through a central reflex."""

    def unary(self, view: View) -> Unary:
        """Score each pixel."""


class ClassModel(Model, Protocol):
    """Tells arteries from veins."""

    def artery_score(self, view: View) -> Plane:
        """Log-odds of artery against vein, which mean something only on vessels."""


class AnatomyModel(Model, Protocol):
    """Finds the disc and the fovea, at any scale up to twice ``working_disc``."""

    @property
    def overview_field(self) -> float:
        """The field's width, in pixels, in a view of all of it."""

    def landmarks(self, view: View, *, flips: int = 1) -> LandmarkMaps:
        """The mean over the view and up to three mirror images of it."""


class GradingModel(Model, Protocol):
    """Says how likely graders are to accept a photograph, from named signs of its quality."""

    @property
    def poor_below(self) -> float:
        """The gradability under which a photograph is flagged."""

    @property
    def ungradable_below(self) -> float:
        """The gradability under which a photograph with few vessels is not measured."""

    def gradability(self, signs: Mapping[str, float]) -> float:
        """From 0 to 1."""

    def costs(self, signs: Mapping[str, float]) -> dict[str, float]:
        """How much each sign counts against the photograph."""


@dataclass(frozen=True)
class Models:
    """Every model in use. No stage loads one by itself."""

    vessels: VesselModel
    estimators: Estimators
    guide: GuideModel
    classes: ClassModel
    anatomy: AnatomyModel
    grading: GradingModel

    @property
    def identities(self) -> dict[str, str]:
        """Each model's identity, by role."""
        return {role: model.identity for role, model in vars(self).items()}
