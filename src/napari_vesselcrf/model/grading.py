"""A logistic model of whether graders accept a photograph."""

from collections.abc import Mapping
from typing import Literal

from scipy.special import expit

from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.model.stored import StoredModel


class Sign(Frozen):
    """One input."""

    usual: float  # its median on the photographs that graders accepted
    weight: float


class Grader(StoredModel):
    """Stored as JSON."""

    version: Literal[1] = 1
    signs: dict[str, Sign]
    usual_log_odds: float
    poor_below: float
    ungradable_below: float

    def costs(self, signs: Mapping[str, float]) -> dict[str, float]:
        """The log-odds that each sign takes off, against a usual accepted photograph."""
        return {name: own.weight * (own.usual - signs[name]) for name, own in self.signs.items()}

    def gradability(self, signs: Mapping[str, float]) -> float:
        """The chance that graders accept it."""
        return float(expit(self.usual_log_odds - sum(self.costs(signs).values())))
