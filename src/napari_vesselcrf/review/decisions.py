"""What a person has said about a doubt."""

from typing import Literal

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.values import Frozen

Topic = Literal["reflex", "gap", "class", "unmeasured", "disc"]


class Decision(Frozen):
    """About the doubt at a point: its remedy was applied, or it was left as it is."""

    point: Point
    action: Literal["repaired", "dismissed"]
    topic: Topic = "reflex"
