"""Everything about one photograph: what was computed, and what a person decided."""

import os
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from napari_vesselcrf.anatomy.lines import Line, Point
from napari_vesselcrf.anatomy.measurements import Measurements, check_length
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.parameters import Frozen, Parameters
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.morphometry.classes import ArteryMap, ClassEdit
from napari_vesselcrf.pipeline import Segmentation, segment
from napari_vesselcrf.review.corrections import Corrections

DISC_MICRONS = 1800


class Decision(Frozen):
    """What a person did about the reflex failure at a point."""

    point: Point
    action: Literal["repaired", "dismissed"]


class Caliper(Frozen):
    name: str
    line: Line  # snapped to the vessel's edges
    drawn_length: float


class Record(Frozen):
    measurements: Measurements
    overrides: Parameters | None = None
    parameters: Parameters | None = None  # as the mask was made
    model: str = ""
    quality: str = ""
    fov_edited: bool = False
    decisions: tuple[Decision, ...] = ()
    class_edits: tuple[ClassEdit, ...] = ()
    calipers: tuple[Caliper, ...] = ()
    microns_per_pixel: float | None = Field(default=None, gt=0)
    grader: str = ""
    note: str = ""
    mark: Literal["", "done", "flagged"] = ""
    edited: bool = False  # whether a person changed anything that the results depend on

    @property
    def holds_work(self) -> bool:
        """Whether computing the case afresh would lose something that a person did."""
        notes = (self.calipers, self.decisions, self.note, self.grader, self.mark)
        return self.edited or any(notes)


@dataclass(frozen=True, eq=False)
class Case:
    photograph: Photograph
    fov: Mask
    record: Record
    segmented: Mask | None = None  # before corrections
    arteries: ArteryMap | None = None
    corrections: Corrections = field(default_factory=Corrections)

    @property
    def vessels(self) -> Mask:
        mask = np.zeros_like(self.fov) if self.segmented is None else self.segmented
        return self.corrections.applied_to(mask) & self.fov

    @property
    def scale(self) -> tuple[float, str] | None:
        """Microns per pixel, and where the figure comes from."""
        measured, header = self.record.measurements, self.photograph.microns_per_pixel
        if self.record.microns_per_pixel:
            return self.record.microns_per_pixel, "given"
        if header and 0.5 < header * measured.disc_diameter / DISC_MICRONS < 1.8:
            return header, "DICOM pixel spacing"
        if measured.disc_source == "estimated":
            return None
        rejected = " (the DICOM spacing is implausible)" if header else ""
        return DISC_MICRONS / measured.disc_diameter, f"assumed {DISC_MICRONS} µm disc{rejected}"

    def noting(self, **changes: Any) -> "Case":
        return replace(self, record=Record(**dict(self.record) | changes))

    def edited(self, **changes: Any) -> "Case":
        return self.noting(edited=True, **changes)

    def with_scale(self, microns_per_pixel: float | None) -> "Case":
        if microns_per_pixel is not None:
            check_length(microns_per_pixel, "scale", "microns per pixel")
            disc = microns_per_pixel * self.record.measurements.disc_diameter
            if not DISC_MICRONS / 4 < disc < DISC_MICRONS * 4:
                raise VesselError(
                    f"A scale of {microns_per_pixel:g} µm per pixel is implausible: "
                    f"the optic disc would be {disc:.0f} µm wide, not about {DISC_MICRONS}."
                )
        return self.noting(microns_per_pixel=microns_per_pixel)

    def corrected(self, corrections: Corrections) -> "Case":
        return replace(self.edited(), corrections=self.corrections.then(corrections))

    def with_mask(self, mask: Mask, arteries: ArteryMap, **changes: Any) -> "Case":
        """Corrections, class edits and decisions carry over to the new mask."""
        return replace(self.noting(**changes), segmented=mask, arteries=arteries)

    def with_result(self, result: Segmentation, arteries: ArteryMap) -> "Case":
        facts = {"model": result.model, "parameters": result.parameters, "quality": result.quality}
        return self.with_mask(result.vessels, arteries, **facts)


def arteries_for(photograph: Photograph, result: Segmentation) -> ArteryMap:
    """The model's own classes, or the shipped network's if it has none."""
    if result.artery_score is not None:
        return ArteryMap.of(*result.artery_score)
    return ArteryMap.predicted(photograph.pixels, result.fov, result.measurements.disc_diameter)


def analyse(
    source: PathLike | ArrayLike, *, microns_per_pixel: float | None = None, **options: Any
) -> Case:
    """Segment a file or an array into a new case. ``options`` are those of ``segment``."""
    is_file = isinstance(source, str | os.PathLike)
    photograph = open_photograph(source) if is_file else Photograph.of_array(source)  # type: ignore[arg-type]
    result = segment(photograph.pixels, **options)
    record = Record(measurements=result.measurements, overrides=options.get("parameters"))
    case = Case(photograph, result.fov, record).with_scale(microns_per_pixel)
    return case.with_result(result, arteries_for(photograph, result))
