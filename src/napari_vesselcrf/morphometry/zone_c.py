"""The vessels that enter zone B, with their widths over the whole of zone C."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from napari_vesselcrf.morphometry.bundle import middle_means
from napari_vesselcrf.morphometry.courses import Courses
from napari_vesselcrf.morphometry.regions import ZONE_C
from napari_vesselcrf.morphometry.trunks import Trunk

UNFOLLOWED_ERROR = 0.1  # of the width of a vessel that is lost at once, and so never seen to taper


def across_zone_c(choices: Sequence[Sequence[Trunk]], courses: Courses) -> list[list[Trunk]]:
    """Each list of trunks, ranked again. One with no profile in the zone keeps its width."""
    counted = ZONE_C.holds(courses.trees.radii) & ~np.isnan(courses.widths)
    vessels, count = courses.trees.lines.owners[counted], len(courses.trees.lines)
    widths, reached = middle_means(courses.widths[counted], vessels, count), np.zeros(count)
    np.maximum.at(reached, vessels, courses.trees.radii[counted] - ZONE_C.inner)
    doubts = UNFOLLOWED_ERROR * (1 - reached / (ZONE_C.outer - ZONE_C.inner))

    def remeasured(trunk: Trunk) -> Trunk:
        width = trunk.width if np.isnan(widths[trunk.vessel]) else float(widths[trunk.vessel])
        return replace(trunk, width=width, error=float(np.hypot(trunk.error, doubts[trunk.vessel])))

    return [sorted(map(remeasured, trunks), key=lambda trunk: -trunk.width) for trunks in choices]
