"""Register two photographs of one eye by their vessels, and refuse any other pair."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.study.centrelines import STEP, Centrelines
from napari_vesselcrf.study.guesses import SLIDE, Guess, guesses
from napari_vesselcrf.study.warp import ORDERS, Warp

# Lengths are in disc diameters.
SHORTEST_TRACING = 3
SPREADS = np.array([9, 0.04, 0.02, 0.004])  # of each order's terms, in radii, about a similarity
TOLERANCES = (0.15, 0.12, 0.09, 0.07, 0.05, 0.04, 0.03, 0.03, 0.02, 0.02, 0.02, 0.015, 0.015)
INDEPENDENT = 0.3  # along a vessel, between errors that are unrelated
PARALLEL = 0.92  # least cosine between centrelines that are one
COINCIDENT = 0.02
CHANCE_SHIFTS = 0.2 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
FREE_LENGTH = 3.0  # that the warp's freedom can make coincide in any two eyes
LEAST_EVIDENCE = 0.25
PLAIN_EVIDENCE = 0.5  # no other guess need be tried
MOST_SQUEEZED = 1.5  # one direction against another; a picture forced square can reach it


@dataclass(frozen=True, eq=False)
class Alignment:
    """How two photographs of one eye lie on each other. Points are (row, column), in pixels."""

    warp: Warp  # from the second photograph to the first
    overlap: float  # the share of the second's vessels that is in the first's field of view
    distance: float  # the median between their centrelines, in pixels of the first
    evidence: float  # 0 for chance, and 1 if every vessel in the overlap coincides

    def to_first(self, points: ArrayLike) -> Array:
        """Points of the second photograph, of shape (..., 2), in the first."""
        return _mapped(self.warp, points)

    def to_second(self, points: ArrayLike) -> Array:
        """Points of the first photograph, of shape (..., 2), in the second."""
        return _mapped(self.warp.inverse, points)


def align(first: Case, second: Case) -> Alignment:
    """Register two photographs of one eye.

    They may differ in focus, exposure, size, rotation and the part of the retina that they show.

    Raises
    ------
    VesselError
        If they show different eyes, or share too few vessels to tell.
    """
    if not all(isinstance(case, Case) and case.segmented is not None for case in (first, second)):
        raise VesselError("Only segmented cases can be aligned; make them with analyse.")
    return align_centrelines(
        *(
            Centrelines.of(case.vessels, case.fov, case.record.measurements.disc_diameter)
            for case in (first, second)
        )
    )


def align_centrelines(first: Centrelines, second: Centrelines) -> Alignment:
    """As ``align``, from masks alone: see ``Centrelines.of``."""
    for lines, which in ((first, "first"), (second, "second")):
        if len(lines.points) * STEP < SHORTEST_TRACING:
            raise VesselError(f"The {which} photograph shows too few vessels to be aligned.")
    best = None
    for guess in guesses(first, second):
        if warp := _fitted(first, second, guess):
            found = _judged(first, second, warp)
            if not best or found.evidence > best.evidence:
                best = found
            if best.evidence > PLAIN_EVIDENCE:
                break
    if not best or best.evidence < LEAST_EVIDENCE:
        raise VesselError(
            "The vessels of the two photographs do not match: they show different eyes, "
            "or too little of the same retina."
        )
    return best


def _mapped(function: Callable[[Array], Array], points: ArrayLike) -> Array:
    given = np.asarray(points)
    if given.dtype.kind not in "uif" or given.shape[-1:] != (2,):
        raise VesselError("Points must be pairs of numbers: (row, column).")
    return function(given.reshape(-1, 2).astype(float)).reshape(given.shape)


def _fitted(first: Centrelines, second: Centrelines, guess: Guess) -> Warp | None:
    """Draw the centrelines together, from where the guess is surest outwards."""
    unit = first.disc_diameter
    similarity, agreeing = cv2.estimateAffinePartial2D(
        guess.second, guess.first, ransacReprojThreshold=SLIDE * unit
    )
    if similarity is None or not 0.5 < (
        (scale := np.hypot(*similarity[0, :2])) * second.disc_diameter / unit
    ) < 2:  # fmt: skip
        return None
    corners = np.array([(part.start, part.stop) for part in second.frame.window])
    centre, radius = corners.mean(axis=1), float(np.ptp(corners, axis=1).max() / 2)
    start = np.zeros((len(ORDERS), 2))
    start[0], start[1:3] = similarity @ [*centre, 1], radius * similarity[:, :2].T
    warp = Warp(centre, radius, start)
    prior = np.diag(np.repeat(SPREADS[ORDERS] * radius * scale, 2) ** -2.0)
    # A turn or a change of size is not a squeeze, and costs nothing.
    for free in (start[1:3].ravel(), turned(start[1:3]).ravel()):
        prior[2:6, 2:6] -= 0.95 * prior[2, 2] * np.outer(free, free) / (free @ free)
    anchors = warp.terms(guess.second[agreeing[:, 0] > 0])
    precision = prior + np.kron(anchors.T @ anchors, np.eye(2)) / (SLIDE * unit) ** 2
    for tolerance in TOLERANCES:
        stride = 4 if tolerance > COINCIDENT else 2
        points, normals = second.points[::stride], second.normals[::stride]
        terms = warp.terms(points)
        near, gaps, parallel = _nearest(first, terms @ warp.coefficients, warp, points, normals)
        design = (terms[:, :, None] * first.normals[near, None]).reshape(len(points), -1)
        doubt = ((design @ np.linalg.inv(precision)) * design).sum(axis=1)
        variance = (tolerance * unit / 2) ** 2 + doubt
        weights = parallel * (1 - (gaps**2).sum(axis=1) / (9 * variance)).clip(0) ** 2 / variance
        weighted = design.T * (weights * stride * STEP / INDEPENDENT)
        precision = prior + weighted @ design
        pull = weighted @ (gaps * first.normals[near]).sum(axis=1)
        pull += prior @ (start - warp.coefficients).ravel()
        step = np.linalg.solve(precision, pull).reshape(-1, 2)
        warp = replace(warp, coefficients=warp.coefficients + step)
    linear = warp.coefficients[1:3]
    return warp if np.linalg.det(linear) > 0 and np.linalg.cond(linear) < MOST_SQUEEZED else None


def _nearest(
    first: Centrelines, mapped: Array, warp: Warp, points: Array, normals: Array
) -> tuple[Array, Array, Array]:
    """The first's nearest points, the ways to them, and whether their vessels run the same way."""
    near = first.tree.query(mapped)[1]
    cosines = (warp.across(points, normals)[0] * first.normals[near]).sum(axis=1)
    return near, first.points[near] - mapped, (np.abs(cosines) > PARALLEL) & first.shows(mapped)


def _judged(first: Centrelines, second: Centrelines, warp: Warp) -> Alignment:
    """Weigh the length of vessel that coincides against the length that could have.

    That is the length in the overlap of whichever photograph shows less, since blur hides thin
    vessels. What coincides after a small shift is chance, and so is what the warp's freedom buys,
    so a small overlap must match far more closely than a large one.
    """
    unit, mapped = first.disc_diameter, warp(second.points)
    shared = first.shows(mapped)
    if not shared.any():
        return Alignment(warp, 0, np.inf, 0)
    points, normals, mapped = second.points[shared], second.normals[shared], mapped[shared]
    step = STEP * np.sqrt(np.linalg.det(warp.coefficients[1:3])) / warp.radius
    step *= second.disc_diameter / unit
    lengths = []
    for shift in (0, *CHANCE_SHIFTS):
        _, gaps, parallel = _nearest(first, mapped + shift * unit, warp, points, normals)
        lengths.append(step * (parallel & (np.hypot(*gaps.T) < COINCIDENT * unit)).sum())
    chance = np.mean(lengths[1:])
    possible = min(step * len(points), STEP * second.shows(warp.inverse(first.points)).sum())
    evidence = (lengths[0] - chance - FREE_LENGTH) / max(possible - chance, FREE_LENGTH)
    distance = np.median(first.tree.query(mapped)[0])
    return Alignment(warp, float(shared.mean()), float(distance), float(np.clip(evidence, 0, 1)))
