"""Where the fovea lies from the disc, and how widely the temporal arcades open around it."""

import math

import numpy as np

from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.regions import Region
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina

ARCADE_RING = Region("the arcades", 1.75, 2.25, sweep=200)
VISIBLE_ARCADES = 0.8
# Taking the widest vessel alone would jump between two that are nearly equal.
FLOW_POWER = 4  # of the mask's width, which every vessel has; as in Poiseuille's law
TURNING_NASAL = (80, 120)  # degrees from the fovea, over which a vessel ceases to count
LEAST_FLOW = 0.05  # of the other side's; with less, the main vessel is missing or wrongly classed


def fovea_distance(retina: Retina) -> float:
    """From the disc's centre, in pixels."""
    return math.dist(retina.disc.centre, retina.fovea)


def fovea_angle(retina: Retina) -> float:
    """Degrees by which the fovea lies below the level of the disc's centre."""
    down = retina.fovea[0] - retina.disc.centre[0]
    retina.check_upright()
    return math.degrees(math.asin(down / fovea_distance(retina)))


def arcade_angle(retina: Retina, kind: VesselClass) -> float:
    """Degrees, at the disc's centre, between the upper and the lower temporal vessels."""
    courses = retina.courses
    lines = courses.trees.lines
    if retina.share_in_view(ARCADE_RING) < VISIBLE_ARCADES:
        raise NotMeasured("the temporal arcades are partly out of view")
    counted = ARCADE_RING.holds(courses.trees.radii) & courses.of_class(kind)[lines.owners]
    counted[lines.firsts] = False
    points = np.flatnonzero(counted)
    offsets = lines.plane[points] - complex(*retina.disc.centre)
    bearings = np.angle(offsets / complex(*retina.towards_fovea), deg=True)
    # A vessel counts by how much of the ring it crosses, however far it runs along it.
    flows = np.abs(courses.trees.radii[points] - courses.trees.radii[points - 1])
    flows *= np.interp(np.abs(bearings), TURNING_NASAL, (1, 0))
    flows *= courses.mask_widths[points] ** FLOW_POWER
    totals, moments = (np.bincount(bearings > 0, w, 2) for w in (flows, flows * np.abs(bearings)))
    if totals.min() <= LEAST_FLOW * totals.max():
        raise NotMeasured(f"a main temporal {kind} was not found")
    return float((moments / totals).sum())
