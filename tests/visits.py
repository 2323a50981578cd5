"""Later visits of an eye, with a known change."""

import cv2
import numpy as np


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
