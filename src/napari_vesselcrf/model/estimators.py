"""Fitted lines from a structural measurement to each feature parameter."""

from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from napari_vesselcrf.core.parameters import Frozen, Parameters
from napari_vesselcrf.io.files import reading
from napari_vesselcrf.io.versions import parse_versioned

SHIPPED = Path(__file__).parent / "shipped"


class Estimator(Frozen):
    measurement: Literal["disc_diameter", "calibre"]
    slope: float
    intercept: float
    points: tuple[tuple[float, float], ...]  # (measurement, best value) behind the fit

    def __call__(self, measurement: float) -> float:
        return max(0.5, self.slope * measurement + self.intercept)


class Estimators(Frozen):
    version: Literal[1] = 1
    lines: dict[str, Estimator]

    @model_validator(mode="after")
    def _one_line_for_each_parameter(self) -> Self:
        if self.lines.keys() != Parameters.model_fields.keys():
            raise ValueError("there must be one fitted line for each parameter")
        return self

    def estimate(self, disc_diameter: float, calibre: float) -> Parameters:
        measured = {"disc_diameter": disc_diameter, "calibre": calibre}
        return Parameters(**{n: line(measured[line.measurement]) for n, line in self.lines.items()})


def read_estimators(path: Path) -> Estimators:
    with reading(path, "fitted estimators") as file:
        return parse_versioned(Estimators, file.read_bytes())


@cache
def shipped_estimators() -> Estimators:
    return read_estimators(SHIPPED / "estimators.json")
