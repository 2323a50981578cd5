"""A mask as smoothed segments between junctions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.bundle import Bundle, middle_means
from napari_vesselcrf.morphometry.segment import Segment
from napari_vesselcrf.morphometry.thinning import Thinning

# The scale at which masks are thinned, whichever model made them. Lengths are in its pixels.
SKELETON_DISC = 176
SMOOTHING = 0.025 * SKELETON_DISC
POINT_SPACING = 2


@dataclass(frozen=True, eq=False)
class Tracing:
    """What the mask and the class model say of each segment by itself."""

    segments: list[Segment]
    lines: Bundle  # the points of all the segments
    point_scores: Array  # the log-odds of artery at each
    skeleton: Bundle  # the segments' pixels, at ``SKELETON_DISC``
    frame: Frame  # of those pixels
    cover: Array  # how much of each is vessel, from 0 to 255
    thinning: Thinning

    @cached_property
    def lengths(self) -> Array:
        """Of each segment."""
        return np.array([segment.length for segment in self.segments])

    @cached_property
    def mask_widths(self) -> Array:
        """Of each segment."""
        return np.array([segment.mask_width for segment in self.segments])

    @cached_property
    def artery_scores(self) -> Array:
        """The mean along each segment."""
        return self.lines.sums(self.point_scores) / self.lines.counts


def trace_segments(
    vessels: Mask,
    fov: Mask,
    arteries: ArteryMap,
    disc_diameter: float,
    before: Tracing | None = None,
) -> Tracing:
    """Thin the mask. ``before`` only saves time; it must differ in nothing but its mask."""
    frame = Frame.around(fov, SKELETON_DISC / disc_diameter)
    cover = frame.image(vessels * np.uint8(255))
    thinning = Thinning.of(cover > 100, arteries.within(frame), before.thinning if before else None)
    skeleton, radii = thinning.skeleton
    widths = 2 * middle_means(radii, skeleton.owners, len(skeleton)) - 0.5
    # Thinning bends the last pixels towards a junction or into a corner of the mask.
    trims = np.minimum((widths / 2).round(), (skeleton.counts - 4) // 2)
    index, owners = np.arange(len(radii)), skeleton.owners
    from_end = np.minimum(index - skeleton.firsts[owners], skeleton.lasts[owners] - index)
    trimmed, _ = skeleton.stretches(from_end >= trims[owners])
    working = trimmed.evenly_spaced(1).smoothed(SMOOTHING).evenly_spaced(POINT_SPACING)
    lines, step = Bundle(frame.to_photograph(working.points), working.counts), frame.step.mean()
    scores = arteries.at(lines.points) if len(lines) else np.empty(0)
    columns = (
        lines.split(lines.points),
        (lines.lengths + 2 * trims * step).tolist(),
        (widths * step).tolist(),
        lines.split(scores),
    )
    segments = [Segment(*row, disc_diameter) for row in zip(*columns, strict=True)]
    return Tracing(segments, lines, scores, skeleton, frame, cover, thinning)
