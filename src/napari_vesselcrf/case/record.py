"""The part of a case that is words and numbers."""

from typing import Literal

from pydantic import Field

from napari_vesselcrf.anatomy.lines import Line
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.case.drawings import Drawing
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.trunks import SiteEdit
from napari_vesselcrf.review.decisions import Decision

IMPORTED = "imported mask"  # in place of a model's identity


class Caliper(Frozen):
    """One vessel, measured by hand."""

    name: str
    line: Line  # snapped to the vessel's edges
    drawn_length: float


class Provenance(Frozen):
    """What a mask and its classes were made from."""

    models: dict[str, str]  # identities, by role
    disc_diameter: float
    calibre: float | None = None  # None if the model takes no parameters
    overrides: Parameters | None = None
    true_share: float = 1.0  # of the mask's area; the rest only widens vessels to whole pixels


class Record(Frozen):
    """Stored as JSON."""

    measurements: Measurements
    overrides: Parameters | None = None
    parameters: Parameters | None = None  # as the mask was made
    model: str = ""
    made_from: Provenance | None = None
    quality: str = ""
    gradability: float | None = None
    measurable: bool = True
    rejected: str = ""  # why a person marked it ungradable
    problem: str = ""  # why it could not be segmented
    fov_edited: bool = False
    decisions: tuple[Decision, ...] = ()
    class_edits: tuple[ClassEdit, ...] = ()
    site_edits: tuple[SiteEdit, ...] = ()
    calipers: tuple[Caliper, ...] = ()
    drawings: tuple[Drawing, ...] = ()
    microns_per_pixel: float | None = Field(default=None, gt=0)
    grader: str = ""
    note: str = ""
    mark: Literal["", "done", "flagged"] = ""
    edited: bool = False  # whether a person changed anything that the results depend on

    @property
    def holds_work(self) -> bool:
        """Whether computing the case afresh would lose something that a person did."""
        notes = (self.calipers, self.drawings, self.decisions, self.note, self.grader, self.mark)
        return self.edited or any(notes)
