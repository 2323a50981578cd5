"""The classes that a vessel can have, and a person's decisions about them."""

from typing import Literal

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.values import Frozen

VesselClass = Literal["artery", "vein", "excluded"]
KINDS: tuple[VesselClass, ...] = ("artery", "vein")
PLURALS: dict[VesselClass, str] = {"artery": "arteries", "vein": "veins"}
CLASS_COLOURS: dict[VesselClass, str] = {
    "artery": "#ff1744",
    "vein": "#2979ff",
    "excluded": "#b0b0b0",
}


class ClassEdit(Frozen):
    """A person's class for the vessel through a point, with its branches, or for one segment."""

    point: Point
    kind: VesselClass
    scope: Literal["vessel", "segment"] = "vessel"
