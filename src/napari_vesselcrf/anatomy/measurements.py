"""The structural measurements that set a photograph's scale."""

import math
from statistics import fmean
from typing import Literal

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Line, Point, length, midpoint
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.values import Frozen

Source = Literal["proposed", "accepted", "drawn", "given", "estimated"]
DISC_PER_CALIBRE = 14.0  # the median of the training photographs
DISC_PER_FIELD = 1 / 6.5  # at 45°
MAX_CALIBRE_LINES = 3


class Measurements(Frozen):
    """Lengths in pixels. An ``estimated`` diameter is a scale only: no disc was seen."""

    disc_diameter: float
    disc_source: Source
    disc_centre: Point | None = None
    calibre: float
    calibre_source: Source
    calibre_lines: tuple[Line, ...] = ()
    unsnapped_lines: tuple[Line, ...] = ()  # the calibre lines as drawn, once they are snapped
    fovea: Point | None = None
    side: Point | None = None  # unit vector from the disc towards a fovea that is out of view
    seen_disc: Disc | None = None  # what the model saw, whatever was then drawn or given
    doubtful_disc: Disc | None = None  # what it saw but did not trust
    disc_confidence: float | None = None  # in either
    two_discs: bool = False
    note: str = ""

    @property
    def disc(self) -> Disc | None:
        """None if no disc is marked."""
        if self.disc_centre is None:
            return None
        return Disc(centre=self.disc_centre, diameter=self.disc_diameter)

    @property
    def known_lengths(self) -> tuple[float | None, float | None]:
        """The disc diameter and the calibre; None for one that is only an estimate."""
        return (
            None if self.disc_source == "estimated" else self.disc_diameter,
            None if self.calibre_source == "estimated" else self.calibre,
        )

    @property
    def temporal(self) -> Point | None:
        """The unit vector from the disc towards the fovea."""
        if self.disc_centre is None:
            return None
        if self.fovea is None or not (distance := math.dist(self.fovea, self.disc_centre)):
            return self.side
        row, column = (np.subtract(self.fovea, self.disc_centre) / distance).tolist()
        return row, column

    @property
    def disc_line(self) -> Line | None:
        """The horizontal diameter."""
        if self.disc_centre is None:
            return None
        (row, column), radius = self.disc_centre, self.disc_diameter / 2
        return (row, column - radius), (row, column + radius)

    def with_disc_line(self, line: Line | None) -> "Measurements":
        """Without a line, the diameter lives on as the scale."""
        if line is None:
            note = "No optic disc is marked, so nothing is measured in zones."
            return self._with(disc_centre=None, disc_source="estimated", note=note)
        diameter = length(line)
        changed = self._with(
            disc_diameter=diameter, disc_centre=midpoint(line), disc_source="drawn", note=""
        )
        if self.calibre_source == "drawn":
            check_pair(diameter, self.calibre)
        elif self.calibre_source == "estimated" or not _is_plausible(diameter, self.calibre):
            return changed.with_calibre_lines(())
        return changed

    def with_disc(self, disc: Disc) -> "Measurements":
        """With a disc that the model saw and a person has agreed to."""
        placed = self._with(disc_centre=disc.centre, disc_diameter=disc.diameter)
        return placed.with_disc_line(placed.disc_line)._with(disc_source="accepted")

    def with_calibre_lines(
        self, lines: tuple[Line, ...], unsnapped: tuple[Line, ...] = ()
    ) -> "Measurements":
        """With the mean length of drawn lines as the calibre; with none, it is estimated."""
        for line in lines:
            check_pair(self.disc_diameter, length(line))
        return self._with(
            calibre=fmean(map(length, lines)) if lines else self.disc_diameter / DISC_PER_CALIBRE,
            calibre_source="drawn" if lines else "estimated",
            calibre_lines=lines,
            unsnapped_lines=unsnapped,
        )

    def with_fovea(self, fovea: Point | None) -> "Measurements":
        """With the fovea where a person put it, or with none in view."""
        if fovea and self.disc_centre and math.dist(fovea, self.disc_centre) < self.disc_diameter:
            raise VesselError(
                "That is too near the disc to be the fovea; click the macula's centre."
            )
        return self._with(fovea=fovea)

    def accepted(self) -> "Measurements":
        """With whatever was proposed marked as checked by a person."""
        sources = {"disc_source": self.disc_source, "calibre_source": self.calibre_source}
        return self._with(**{name: "accepted" for name, s in sources.items() if s == "proposed"})

    def _with(self, **changes: object) -> "Measurements":
        return self.model_copy(update=changes)


def _is_plausible(diameter: float, calibre: float) -> bool:
    return diameter / 45 <= calibre <= diameter / 4


def check_length(value: object, name: str, unit: str = "pixels") -> None:
    """Raise ``VesselError`` unless ``value`` is a positive number."""
    try:
        valid = math.isfinite(value) and value > 0  # type: ignore[arg-type, operator]
    except TypeError:
        valid = False
    if not valid:
        raise VesselError(f"The {name} must be a positive number of {unit}, not {value!r}.")


def check_disc(diameter: float, field_width: float) -> None:
    """Raise ``VesselError`` if no disc could be this wide in such a field."""
    if not field_width / 20 <= diameter <= field_width * 1.5:
        raise VesselError(
            f"A disc {diameter:.0f} px wide is implausible in a field {field_width:.0f} px wide; "
            f"about {field_width / 10:.0f} to {field_width / 4:.0f} px is usual."
        )


def check_pair(diameter: float, calibre: float) -> None:
    """Raise ``VesselError`` if no eye has such a calibre beside such a disc."""
    if not _is_plausible(diameter, calibre):
        raise VesselError(
            f"A calibre of {calibre:.1f} px is implausible beside a disc of {diameter:.0f} px; "
            f"the widest vessel is usually {diameter / 22:.0f} to {diameter / 10:.0f} px."
        )
