"""What a person has said about a doubt."""

from typing import Literal

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.values import Frozen


class Decision(Frozen):
    """About the doubt at a point."""

    point: Point
    action: Literal["repaired", "dismissed"]
