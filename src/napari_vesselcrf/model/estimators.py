"""Fitted lines from a structural measurement to each feature parameter."""

from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.io.files import reading
from napari_vesselcrf.io.versions import parse_versioned
from napari_vesselcrf.model.stored import identity_of


class Estimator(Frozen):
    """One fitted line."""

    measurement: Literal["disc_diameter", "calibre"]
    slope: float
    intercept: float
    points: tuple[tuple[float, float], ...]  # (measurement, best value) behind the fit

    def __call__(self, measurement: float) -> float:
        """The parameter for this measurement, in pixels."""
        return max(0.5, self.slope * measurement + self.intercept)


class Estimators(Frozen):
    """A fitted line for each parameter."""

    version: Literal[1] = 1
    lines: dict[str, Estimator]

    @model_validator(mode="after")
    def _one_line_for_each_parameter(self) -> Self:
        if self.lines.keys() != Parameters.model_fields.keys():
            raise ValueError("there must be one fitted line for each parameter")
        return self

    @property
    def identity(self) -> str:
        """A digest of the lines."""
        return identity_of("estimators", self.model_dump_json().encode())

    def estimate(self, disc_diameter: float, calibre: float) -> Parameters:
        """The parameters for these measurements, all in pixels of the photograph."""
        measured = {"disc_diameter": disc_diameter, "calibre": calibre}
        return Parameters(**{n: line(measured[line.measurement]) for n, line in self.lines.items()})


def read_estimators(path: Path) -> Estimators:
    """Read a file that ``vesselcrf calibrate`` wrote."""
    with reading(path, "fitted estimators") as file:
        return parse_versioned(Estimators, file.read_bytes())
