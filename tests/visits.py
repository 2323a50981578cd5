"""Later visits of an eye, with a known change."""

import cv2
import numpy as np
from phantoms import case_of, photograph
from scipy.spatial import KDTree


def with_calibre(measures, kind, factor):
    """The pixels with one class ``factor`` times as wide, by stretching about its centrelines.

    Only the vessel and its blurred edge move, not the retina around it. The stretch also scales
    the blur, which a real change would not, so that is put back.
    """
    retina, pixels = measures.retina, measures.case.photograph.pixels.astype(np.float32)
    reaches = np.zeros(retina.fov.shape, np.float32)
    for segment, its_kind in zip(measures.graph.segments, measures.classes, strict=True):
        if its_kind == kind:
            corners = segment.points[:, ::-1].round().astype(np.int32)
            cv2.polylines(reaches, [corners], False, 0.6 * segment.mask_width + 3 * retina.blur)
    distance, nearest = cv2.distanceTransformWithLabels(
        (reaches == 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    reach = reaches[reaches > 0][nearest - 1]
    distance = cv2.distanceTransform((reaches == 0).view(np.uint8), cv2.DIST_L2, 0)
    share = np.clip(1 + (reach - distance) / (0.02 * retina.disc_diameter), 0, 1)[..., None]
    slope = np.stack(np.gradient(cv2.GaussianBlur(distance**2 / 2, (0, 0), 1)))
    down, across = (np.indices(distance.shape) - slope * (1 - 1 / factor)).astype(np.float32)
    stretched = cv2.remap(pixels, across, down, cv2.INTER_LANCZOS4)
    softening = cv2.GaussianBlur(stretched, (0, 0), 0.7) - stretched
    stretched += softening * retina.blur**2 * (1 - factor**2) / 0.7**2
    return (pixels + share * (stretched - pixels)).round().clip(0, 255).astype(np.uint8)


def retaken(pixels, degrees=6, scale=1.1, blur=0.0, exposure=0.8):
    """The same retina, through another camera."""
    size = round(len(pixels) * scale)
    turn = cv2.getRotationMatrix2D((len(pixels) / 2,) * 2, degrees, scale)
    turn[:, 2] += (size - len(pixels)) / 2
    view = cv2.warpAffine(pixels, turn, (size, size), flags=cv2.INTER_LANCZOS4)
    return ((cv2.GaussianBlur(view, (0, 0), blur) if blur else view) * exposure).astype(np.uint8)


def drawn_eye(artery_factor=1.0, blur=1.2, size=600, seed=0, layout=0):
    """A case of round vessels on a mottled ground. Thinner ones are paler, as blood absorbs."""
    rng, diameter = np.random.default_rng(layout), size / 5
    ground = cv2.GaussianBlur(rng.normal(size=(300, 300)), (0, 0), 1.5)
    darkness = 0.4 * cv2.resize(ground, (size, size), interpolation=cv2.INTER_CUBIC)
    pixels = (np.indices((size, size)).reshape(2, -1).T + 0.5) / diameter - 2.5
    mask, arteries = np.zeros((2, size * size), bool)
    radii = np.linspace(0.55, 3.6, 1500)
    for index in range(24):
        is_artery, thin = index % 4 < 2, index % 2
        width = rng.uniform(*(0.02, 0.03) if thin else (0.045, 0.08))
        width *= artery_factor if is_artery else 1
        sway = 0.1 * np.sin(rng.uniform(3, 7) * radii + rng.uniform(0, 6)) * (1 - 0.55 / radii)
        angles = 2 * np.pi * (index + rng.uniform(-0.15, 0.15)) / 24 + sway
        line = (radii * [np.sin(angles), np.cos(angles)]).T[thin * 300 :]
        distance = KDTree(line).query(pixels, distance_upper_bound=0.1)[0]
        thickness = np.sqrt(np.clip((width / 2) ** 2 - distance**2, 0, None)).reshape(size, size)
        darkness += (0.9 if is_artery else 1.3) * (1 - np.exp(-30 * thickness))
        mask |= distance < width / 2
        arteries |= is_artery & (distance < width)
    image = photograph(cv2.GaussianBlur(darkness, (0, 0), blur * size / 600), 1.5, seed)
    masks = (part.reshape(size, size) for part in (mask, arteries))
    return case_of(image, *masks, diameter, (size / 2, size / 2))
