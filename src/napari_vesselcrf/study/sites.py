"""The same stretches of the same vessels, found in two photographs of one eye."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from napari_vesselcrf.anatomy.calibre.optics import WORST_MISFIT
from napari_vesselcrf.anatomy.calibre.profiles import MARGIN, Profiles
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.core.arrays import Array, Plane, sample
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.io.pixels import green_plane
from napari_vesselcrf.morphometry.regions import DISC_RADIUS, in_view, radii
from napari_vesselcrf.morphometry.stations import AVERAGED, POINT
from napari_vesselcrf.study.alignment import PARALLEL, Alignment

# Lengths are in disc diameters.
SAMPLE = 0.005
ACROSS = SAMPLE * np.arange(-50, 51)
FARTHEST = 0.035  # between two centrelines that are one vessel
RIM = 0.2  # of the field, which is dim and soft


@dataclass(frozen=True, eq=False)
class Sites:
    """One row for each site. Places are in the first photograph."""

    vessels: Array  # indices into the first's trees
    stretches: Array  # (sites, steps, 2)
    arteries: Array  # whether each is one
    centres: Array  # in disc diameters, as are the next three
    rough_widths: Array  # of the masks
    calibres: Array  # in the first photograph, without its blur; NaN where no profile fits
    blurs: Array  # (2,)
    normals: Array
    levels: Array  # (2, sites, samples): each photograph's green at ``ACROSS``, at one scale
    magnification: float  # the second's pixels for each of the first's


def match_sites(first: Measures, second: Measures, alignment: Alignment) -> Sites | None:
    """Profiles wherever both photographs show a vessel and give it the same class, if anywhere."""
    ours, theirs = first.graph.lines, second.graph.lines
    unit, places = first.retina.disc_diameter, _places(first)
    optics, their_optics = first.retina.stations.optics, second.retina.stations.optics
    if not (len(places) and optics and their_optics):
        return None
    stretches, normals = ours.points[places], ours.normals()[places]
    mapped, middle = alignment.to_second(stretches), places.shape[1] // 2
    # The warp is so smooth that a small step through it gives the turn and the magnification.
    along, over = (
        alignment.to_second(stretches + step) - mapped for step in (turned(normals), normals)
    )
    their_normals = -turned(along) / np.linalg.norm(along, axis=-1, keepdims=True)
    gains = (over * their_normals).sum(axis=-1).mean(axis=1)
    gaps, near = KDTree(theirs.points).query(mapped[:, middle])
    here, there = ours.owners[places[:, middle]], theirs.owners[near]
    kinds = np.array(first.classes)[here]
    kept = (gaps < FARTHEST * unit * gains) & (kinds == np.array(second.classes)[there])
    kept &= np.abs((theirs.normals()[near] * their_normals[:, middle]).sum(axis=1)) > PARALLEL
    rough = np.sqrt(first.graph.mask_widths[here] * second.graph.mask_widths[there] / gains)
    kept &= kinds != "excluded"
    for side in (-1, 1):
        edge = stretches[:, middle] + side * RIM * unit * normals[:, middle]
        kept &= in_view(edge, first.case.fov) & in_view(alignment.to_second(edge), second.case.fov)
    if not kept.any():
        return None
    stretches, normals, arteries = stretches[kept], normals[kept], kinds[kept] == "artery"
    green, their_green = (green_plane(visit.case.photograph.pixels) for visit in (first, second))
    widths = first.graph.mask_widths[here[kept]]
    profiles = Profiles.along(green, stretches, normals, widths, MARGIN * unit, first.vessels)
    fits = optics.fit(replace(profiles, artery=1.0 * arteries))
    magnification = float(np.median(gains[kept]))
    their_across = unit * gains[kept, None, None] * their_normals[kept]
    return Sites(
        vessels=np.array(first.retina.trees.vessel_of)[here[kept]],
        stretches=stretches,
        arteries=arteries,
        centres=profiles.centres / unit,
        rough_widths=rough[kept] / unit,
        calibres=np.where(fits.misfit < WORST_MISFIT, fits.width / unit, np.nan),
        blurs=np.array([optics.blur, their_optics.blur / magnification]) / unit,
        normals=profiles.normals,
        levels=np.stack(
            [
                _levels(green, stretches, unit * normals),
                _levels(their_green, mapped[kept], their_across),
            ]
        ),
        magnification=magnification,
    )


def _levels(green: Plane, stretches: Array, across: Array) -> Array:
    """Each stretch's mean profile; ``across`` is a disc diameter long."""
    points = stretches[:, :, None] + ACROSS[:, None] * across[:, :, None]
    levels = sample(green, points.reshape(-1, len(ACROSS), 2))
    return levels.reshape(points.shape[:3]).mean(axis=1, dtype=float)


def _places(measures: Measures) -> Array:
    """(sites, steps) indices of centreline points: end to end, clear of junctions and the disc."""
    lines, disc = measures.graph.lines, measures.retina.marked_disc
    half, index = round(AVERAGED / POINT / 2), np.arange(len(lines.points))
    first, last = lines.firsts[lines.owners], lines.lasts[lines.owners]
    clear = half + 0.5 * measures.graph.mask_widths / measures.retina.disc_diameter / POINT
    chosen = np.minimum(index - first, last - index) >= clear[lines.owners]
    chosen &= (index - (first + last) // 2) % (2 * half) == 0
    if disc:
        chosen &= radii(lines.points, disc) > DISC_RADIUS + AVERAGED
    return np.add.outer(index[chosen], np.arange(-half, half + 1))
