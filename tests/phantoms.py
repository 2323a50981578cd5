"""Synthetic vessels whose widths, shapes and classes are known."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree
from scipy.special import erf

from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.record import Record
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.images import Photograph
from napari_vesselcrf.morphometry.artery_map import ArteryMap


def band(distance, width, blur=1.0):
    """A blurred band of height 1. Its width at half height is ``width`` if that is over 5 blurs."""
    edges = [(distance + side * width / 2) / (blur * 2**0.5) for side in (1, -1)]
    return (erf(edges[0]) - erf(edges[1])) / 2


def streak(distance, width):
    return np.exp(-0.5 * (distance / (0.13 * width)) ** 2)


def photograph(darkness, noise=2.0, seed=0):
    rng = np.random.default_rng(seed)
    colour = np.array([200, 120, 50]) - darkness[..., None] * [25, 50, 10]
    return (colour + rng.normal(0, noise, colour.shape)).round().clip(0, 255).astype(np.uint8)


def across(size, degrees):
    """Each pixel's signed distance from a line through the middle, and that line's normal."""
    normal = np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    return (np.moveaxis(np.indices((size, size)), 0, -1) - size / 2 - 0.3) @ normal, normal


def straight_vessel(width, degrees, reflex=0.0, blur=1.0, noise=2.0, seed=0, roundness=0, gap=None):
    """A photograph, and a rough line across its vessel: slanted, and off centre.

    Before the blur, the vessel is (1 − (x/r)²)^roundness and ``width`` wide at half depth. With a
    ``gap``, a wider and darker vessel runs that many pixels from its foot.
    """
    x = np.arange(-120, 120, 0.05)
    foot = width / 2 / np.sqrt(1 - 0.5 ** (1 / roundness)) if roundness else width / 2

    def shape(centre, foot):
        return np.clip(1 - ((x - centre) / foot) ** 2, 0, 1) ** roundness * (abs(x - centre) < foot)

    profile, beyond = shape(0, foot) - reflex * streak(x, width), 0.9 * width + 4
    if gap is not None:
        profile, beyond = profile + 1.2 * shape(2.25 * foot + gap, 1.25 * foot), 0.55 * width + 1
    distance, normal = across(160, degrees)
    darkness = np.interp(distance, x, gaussian_filter1d(profile, blur / 0.05))
    slant = normal + 0.35 * normal[::-1] * [1, -1]
    return photograph(darkness, noise, seed), 80 - slant * (0.7 * width + 3), 80 + slant * beyond


def case_of(image, vessels, arteries, diameter, centre):
    """A case with a known mask and known classes."""
    fov = np.ones(vessels.shape, bool)
    measurements = Measurements(
        disc_diameter=diameter,
        disc_source="drawn" if centre else "estimated",
        disc_centre=centre,
        calibre=diameter / 14,
        calibre_source="estimated",
    )
    classes = ArteryMap.of(Frame.around(fov, 1), np.where(arteries, 5.0, -5.0))
    return Case(
        Photograph.of_array(image), fov, Record(measurements=measurements), vessels, classes
    )


def spokes(artery_widths, vein_widths, degrees=0.0, diameter=220, fork_at=None, blur=1.0):
    """Vessels running out from a disc, arteries with a reflex. The first may fork, at a radius."""
    size = round(3.7 * diameter)
    z = (np.arange(size) - size / 2)[None] + 1j * (np.arange(size) - size / 2)[:, None]
    pairs = zip(artery_widths, vein_widths, strict=True)
    vessels = [(width, index == 0) for pair in pairs for index, width in enumerate(pair)]
    darkness, mask, arteries = np.zeros(z.shape), np.zeros(z.shape, bool), np.zeros(z.shape, bool)
    for index, (width, is_artery) in enumerate(vessels):
        local = z * np.exp(-1j * (np.radians(degrees) + 2 * np.pi * index / len(vessels)))
        rays = [(local - 0.5 * diameter, width, np.inf)]
        if fork_at and index == 0:
            turns = np.exp([0.35j, -0.35j])
            rays = [(local - 0.5 * diameter, width, (fork_at - 0.5) * diameter)]
            rays += [((local - fork_at * diameter) * turn, 0.8 * width, np.inf) for turn in turns]
        for ray, own_width, end in rays:
            distance = np.abs(ray - np.clip(ray.real, 0, end))
            profile = band(distance, own_width, 0.6) - 0.35 * is_artery * streak(
                distance, own_width
            )
            darkness = np.maximum(darkness, profile)
            mask |= distance < own_width / 2
            arteries |= is_artery & (distance < own_width)
    darkness = cv2.GaussianBlur(darkness, (0, 0), (blur**2 - 0.6**2) ** 0.5)
    return case_of(photograph(darkness), mask, arteries, diameter, (size / 2, size / 2))


def drawn_vessels(*vessels, diameter=200):
    """A case from (corners, width, artery log-odds), with corners as x + iy in DD from the disc."""
    size = 4 * diameter
    z = (np.arange(size) - size / 2)[None] + 1j * (np.arange(size) - size / 2)[:, None]
    darkness, nearest, log_odds = np.zeros(z.shape), np.full(z.shape, np.inf), np.zeros(z.shape)
    for corners, width, evidence in vessels:
        distance = np.full(z.shape, np.inf)
        for start, end in pairwise(np.multiply(corners, diameter)):
            along = np.clip(((z - start) / (end - start)).real, 0, 1)
            distance = np.minimum(distance, np.abs(z - start - along * (end - start)))
        darkness = np.maximum(darkness, band(distance, width, 0.4) * (0.7 if evidence > 0 else 1))
        log_odds[distance - width / 2 < nearest] = evidence
        nearest = np.minimum(nearest, distance - width / 2)
    image = photograph(cv2.GaussianBlur(darkness, (0, 0), 1))
    case = case_of(image, nearest < 0.5, log_odds > 0, diameter, (size / 2, size / 2))
    return replace(case, arteries=ArteryMap.of(case.arteries.frame, log_odds))


def sine_vessel(amplitude, period, degrees):
    """A case with one winding vessel, and its true arc over chord."""
    along = np.linspace(-300, 300, 2000)
    curve = along + 1j * amplitude * np.cos(2 * np.pi * along / period)
    truth = np.abs(np.diff(curve)).sum() / abs(curve[-1] - curve[0])
    curve = curve * np.exp(1j * np.radians(degrees)) + 380 + 380j
    mask = np.zeros((760, 760), np.uint8)
    points = np.round(np.column_stack([curve.real, curve.imag]) * 16).astype(np.int32)
    cv2.polylines(mask, [points], False, 1, 8, shift=4)
    image = photograph(cv2.GaussianBlur(mask.astype(float), (0, 0), 1))
    return case_of(image, mask > 0, mask > 0, 200, None), truth


class Line(NamedTuple):
    """A vessel of ``eye``. Its corners are temporal + i·superior, in DD from the disc's centre."""

    corners: object
    width: float = 0.06  # DD, at its start
    kind: str = "artery"
    taper: float = 0.0  # fall in log width for each DD
    reflex: tuple[float, float] = (0.0, 0.3)  # height over depth, and width over calibre


def ray(degrees, start=0.5, stop=3.2, origin=0):
    return origin + np.array([start, stop]) * np.exp(1j * np.radians(degrees))


def eye(*lines, degrees=0.0, side="left", diameter=150, blur=1.0, fovea=2.6, span=6.2):
    """A case centred on the posterior pole, whose fovea lies ``degrees`` below the disc's level."""
    size, temporal = round(span * diameter), np.exp(1j * np.radians(degrees))

    def pixels(z):
        z = (np.conj(z) - 1.25) * temporal * diameter
        return np.stack([z.imag, z.real * (1 if side == "left" else -1)], axis=-1) + size / 2

    darkness, nearest = np.zeros((size, size)), np.full((size, size), np.inf)
    arteries = np.zeros((size, size), bool)
    for line in lines:
        arc = np.append(0, np.abs(np.diff(line.corners)).cumsum())
        along = np.arange(0, arc[-1], 0.25 / diameter)
        points = pixels(np.interp(along, arc, line.corners))
        near = np.zeros((size, size), np.uint8)
        cv2.polylines(near, [points[:, ::-1].astype(np.int32)], False, 1, round(0.2 * diameter))
        rows, columns = np.nonzero(near)
        distance, closest = KDTree(points).query(np.column_stack([rows, columns]))
        width = line.width * diameter * np.exp(-line.taper * along[closest])
        height, spread = line.reflex[0], np.hypot(line.reflex[1] * width / 2.355, 0.6)
        height *= line.reflex[1] * width / 2.355 / spread
        profile = band(distance, width, 0.6) - height * np.exp(-0.5 * (distance / spread) ** 2)
        darkness[rows, columns] = np.maximum(darkness[rows, columns], profile)
        own = distance - width / 2 < nearest[rows, columns]
        nearest[rows[own], columns[own]] = (distance - width / 2)[own]
        arteries[rows[own], columns[own]] = line.kind == "artery"
    image = photograph(cv2.GaussianBlur(darkness, (0, 0), (blur**2 - 0.6**2) ** 0.5))
    case = case_of(image, nearest < 0, arteries, diameter, tuple(pixels(np.array(0j)).tolist()))
    marked = case.record.measurements.with_fovea(tuple(pixels(np.array(fovea + 0j)).tolist()))
    return case.noting(measurements=marked)
