"""What the sharp edge of a field says about the camera's round aperture.

Points are (x, y), in order along an outline, in pixels of the picture that is searched.
"""

from typing import NamedTuple

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError

FEWEST_POINTS = 50
ON_CURVE = 1.5
LEAST_SHARE = 0.17  # of the points, for a curve to count
OVAL_GAIN = 1.35  # times as many points as a circle, for an oval to be believed
MOST_STRETCH = 1.1


class Aperture(NamedTuple):
    """An upright oval."""

    centre: Array
    radii: Array  # half its width and half its height
    support: Array  # the points that lie on it

    def reach(self, points: Array) -> Array:
        """Below 1 inside, and above 1 outside."""
        return np.hypot(*((points - self.centre) / self.radii).T)


def find_aperture(points: Array) -> Aperture | None:
    """The circle that most points lie on, or an oval if far more do; None if few do."""
    if len(points) < FEWEST_POINTS:
        return None
    circle, oval = (_consensus(points, unknowns) for unknowns in (3, 4))
    best = oval if len(oval.support) > OVAL_GAIN * len(circle.support) else circle
    return best if len(best.support) > LEAST_SHARE * len(points) else None


def check_one_round_field(points: Array) -> None:
    """Raise ``VesselError`` if the edge is that of two fields, or of a stretched one."""
    if (first := find_aperture(points)) is None:
        return
    second = find_aperture(points[first.reach(points) > 1.08])
    if second and len(second.support) > LEAST_SHARE * len(points):
        apart, size = first.reach(second.centre), second.radii.mean() / first.radii.mean()
        # The sharp edge of a shadow is an arc too, but it lies inside the aperture.
        if 0.7 < size < 1.4 and apart > 0.2 and (second.reach(first.support) > 1).mean() > 0.8:
            kind = "two photographs, perhaps of both eyes" if apart > 1.8 else "a montage of fields"
            raise VesselError(f"The picture holds {kind}; save each photograph in its own file.")
    stretch = first.radii[0] / first.radii[1]
    if max(stretch, 1 / stretch) > MOST_STRETCH and len(first.support) > 0.45 * len(points):
        raise VesselError(
            f"The picture is stretched: its round aperture is an oval, {stretch:.2f} times as wide "
            "as high, so every width would be wrong. Use the original photograph."
        )


def _consensus(points: Array, unknowns: int) -> Aperture:
    """The best of the circles through three spread points, or of the ovals through four."""
    count, origin = len(points), points.mean(axis=0)
    strides = count // np.array([24, 12, 8, 5, unknowns])
    starts = np.arange(0, count, max(4, count // 60))
    chosen = (starts[:, None, None] + strides[:, None] * np.arange(unknowns)) % count
    x, y = (points - origin).T
    design = np.column_stack([2 * x, 2 * y, np.ones(count), -(y**2)][:unknowns])
    fits = (np.linalg.pinv(design[chosen]) @ (x**2 + y**2)[chosen, None]).reshape(-1, unknowns, 1)
    flatness = (1 + fits[:, 3:].sum(axis=1)).clip(0.2, 5)
    across, down = fits[:, 0], fits[:, 1] / flatness
    radius = np.sqrt(np.abs(fits[:, 2] + across**2 + flatness * down**2))
    on_curve = np.abs(np.sqrt((x - across) ** 2 + flatness * (y - down) ** 2) - radius) < ON_CURVE
    on_curve &= radius < 1.5 * np.ptp(points, axis=0).max()  # a straight side is a huge circle
    best = on_curve.sum(axis=1).argmax()
    radii = radius[best] / np.append(1, np.sqrt(flatness[best]))
    return Aperture(origin + np.append(across[best], down[best]), radii, points[on_curve[best]])
