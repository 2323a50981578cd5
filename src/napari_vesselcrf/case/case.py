"""Everything about one photograph: what was computed, and what a person decided."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from napari_vesselcrf.case.record import IMPORTED, Record
from napari_vesselcrf.case.scale import check_scale, disagreements, scale_of
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.images import Eye, Photograph
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.retina import LEVEL
from napari_vesselcrf.review.corrections import Corrections

_ABOUT_THE_MASK = (
    "model",
    "parameters",
    "made_from",
    "quality",
    "gradability",
    "measurable",
    "problem",
)


@dataclass(frozen=True, eq=False)
class Case:
    """Immutable: every edit makes a new case."""

    photograph: Photograph
    fov: Mask
    record: Record
    segmented: Mask | None = None  # before corrections
    arteries: ArteryMap | None = None
    searched: Mask | None = None  # the field of view in which ``segmented`` was made
    corrections: Corrections = field(default_factory=Corrections)
    # The fingerprint last read or written at each path. Every edit of a case shares this one.
    lineage: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def vessels(self) -> Mask:
        """The corrected mask."""
        mask = np.zeros_like(self.fov) if self.segmented is None else self.segmented
        return self.corrections.applied_to(mask) & self.fov

    @cached_property
    def stale(self) -> str:
        """What has changed since the mask was made, if anything that would change the mask."""
        made, now = self.record.made_from, self.record.measurements
        if made is None:
            return ""
        if (
            self.searched is not None
            and self.searched is not self.fov
            and (self.fov > self.searched).any()
        ):
            return "the field of view"
        if not math.isclose(made.disc_diameter, now.disc_diameter):
            return "the disc diameter"
        if made.calibre is not None and made.overrides != self.record.overrides:
            return "a feature parameter"
        if made.calibre is not None and not made.overrides and made.calibre != now.calibre:
            return "the calibre"
        return ""

    @property
    def ungradable(self) -> bool:
        """Whether the photograph is too poor to measure. A person who drew vessels overrules it."""
        record = self.record
        measurable = record.measurable or self.corrections or record.model == IMPORTED
        return bool(record.rejected or not measurable)

    @property
    def scale(self) -> tuple[float, str] | None:
        """Microns per pixel, and where the figure comes from."""
        record, header = self.record, self.photograph.microns_per_pixel
        return scale_of(record.measurements, record.microns_per_pixel, header)

    @property
    def eye(self) -> Eye | None:
        """From the file's header, or else from the side on which the fovea lies."""
        temporal = self.record.measurements.temporal
        if self.photograph.eye or temporal is None or abs(temporal[1]) < LEVEL:
            return self.photograph.eye
        return "left" if temporal[1] > 0 else "right"

    @property
    def warnings(self) -> list[str]:
        """Sentences that belong beside every figure of this case."""
        measured = self.record.measurements
        reason = self.record.rejected or self.record.quality
        poor = f"The photograph is ungradable: {reason}." * self.ungradable
        return list(filter(None, [poor, measured.note, *disagreements(measured, self.scale)]))

    @property
    def cautions(self) -> list[str]:
        """The warnings, after any note on a photograph that is poor but can be measured."""
        poor = self.record.quality and not self.ungradable
        return [f"Image quality: {self.record.quality}."] * bool(poor) + self.warnings

    def check_fresh(self) -> None:
        """Raise ``VesselError`` if the mask is stale."""
        if self.stale:
            raise VesselError(f"The mask was made before {self.stale} changed; segment it again.")

    def noting(self, **changes: Any) -> Self:
        """With these fields of the record changed."""
        return replace(self, record=Record(**dict(self.record) | changes))

    def edited(self, **changes: Any) -> Self:
        """As ``noting``, for a person's change that the results depend on."""
        return self.noting(edited=True, **changes)

    def with_scale(self, microns_per_pixel: float | None) -> Self:
        """With a given scale, or None for the automatic one."""
        check_scale(microns_per_pixel, self.record.measurements.disc_diameter)
        return self.noting(microns_per_pixel=microns_per_pixel)

    def corrected(self, corrections: Corrections) -> Self:
        """With a person's further corrections."""
        return replace(self.edited(), corrections=self.corrections.then(corrections))

    def with_mask_of(self, other: "Case") -> Self:
        """With the mask of another version of this case. Corrections and class edits carry over."""
        facts = {name: getattr(other.record, name) for name in _ABOUT_THE_MASK}
        return replace(
            self.noting(**facts),
            segmented=other.segmented,
            arteries=other.arteries,
            searched=other.searched,
        )
