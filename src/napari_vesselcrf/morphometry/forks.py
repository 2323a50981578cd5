"""The forks of the vessel trees, with the angle and the widths at each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.bundle import middle_means
from napari_vesselcrf.morphometry.courses import Courses
from napari_vesselcrf.morphometry.regions import DISC_RADIUS

# Lengths are in disc diameters, along a vessel.
CLEAR = 0.1  # of the junction, where centrelines bend and widths merge
MEASURED, STEPS = 0.6, 24  # over which a width is taken; a shorter stretch repeats worse
SHORTEST_BRANCH = 0.25  # and as far as its direction is taken


@dataclass(frozen=True, eq=False)
class Forks:
    """One row for each place, outside the disc, where a vessel parts into two long enough."""

    points: Array
    kinds: Array
    reaches: Array  # DD, of the shorter branch
    angles: Array  # degrees between the two branches
    widths: Array  # (forks, 3): the trunk, its continuation and the branch; NaN if not measured

    @classmethod
    def of(cls, courses: Courses) -> Self:
        """From the vessels that branch off others."""
        graph, lines, unit = courses.graph, courses.trees.lines, courses.disc_diameter
        ends, stems, places = np.array(graph.forks, int).reshape(-1, 3).T
        tips = np.where(ends % 2, graph.lines.lasts[ends // 2], graph.lines.firsts[ends // 2])
        starts, joints = courses.from_graph[[tips, graph.lines.firsts[stems] + places]]
        branches, trunks = lines.owners[[starts, joints]]
        parents = np.array([vessel.parent for vessel in courses.trees.vessels], float)
        real = (parents[branches] == trunks) & (starts == lines.firsts[branches])
        onward = lines.arc[lines.lasts[trunks]] - lines.arc[joints]
        reaches = np.minimum(lines.lengths[branches], onward) / unit
        real &= reaches >= SHORTEST_BRANCH
        real &= lines.arc[joints] - lines.arc[lines.firsts[trunks]] >= CLEAR * unit
        real &= courses.trees.radii[joints] > DISC_RADIUS
        start, joint = lines.arc[starts[real]], lines.arc[joints[real]]

        def heading(arc: Array) -> Array:
            return (lines.at(arc + SHORTEST_BRANCH * unit) - lines.at(arc + CLEAR * unit)) @ [1, 1j]

        angles = np.abs(np.angle(heading(start) / heading(joint), deg=True))
        # Three stretches for each fork: back along the trunk, on along it, and along the branch.
        nearest = np.column_stack([joint - CLEAR * unit, joint + CLEAR * unit, start])
        arcs = nearest[..., None] + np.outer([-1, 1, 1], np.linspace(0, MEASURED * unit, STEPS))
        points = np.searchsorted(lines.arc, arcs).clip(max=len(lines.arc) - 1)
        vessels = np.column_stack([trunks, trunks, branches])[real, :, None]
        known = (lines.owners[points] == vessels) & ~np.isnan(courses.widths[points])
        stretch = np.flatnonzero(known) // STEPS
        widths = middle_means(courses.widths[points[known]], stretch, vessels.size).reshape(-1, 3)
        kinds = courses.kinds[trunks[real]]
        return cls(lines.points[joints[real]], kinds, reaches[real], angles, widths)
