"""A measure that describes itself."""

from collections.abc import Callable
from dataclasses import dataclass

from napari_vesselcrf.morphometry.regions import Region
from napari_vesselcrf.morphometry.retina import Retina

Value = float | int | str


@dataclass(frozen=True)
class Measure:
    """``function`` raises ``NotMeasured``, with the reason, where there is no answer."""

    column: str
    name: str
    unit: str
    region: Region | None
    definition: str
    function: Callable[[Retina], Value]
    sd_of: str | None = None  # the column whose standard deviation this is
    group: str = ""  # the heading under which people find it

    @property
    def title(self) -> str:
        """For people: the name, with its region and unit."""
        where = f", {self.region.name}" if self.region else ""
        return self.name + where + (f" ({self.unit})" if self.unit else "")
