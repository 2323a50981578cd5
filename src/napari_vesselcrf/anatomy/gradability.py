"""How likely graders are to accept a photograph, and why not."""

import cv2
import numpy as np

from napari_vesselcrf.anatomy.glance import FEWEST_VESSELS, Glance
from napari_vesselcrf.core.arrays import LOG_LEVELS, Array, Plane, resize, scaled_shape, sigmoid
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.model.roles import GradingModel

DARK, BURNT = 15, 245  # green levels
MOST_DARK, MOST_BURNT = 0.25, 0.1  # shares of the field
FEW_VESSELS = 0.04  # of the field; graders gave their worst clarity only below this
SHARP = 0.52  # fine contrast over coarse, above which more makes no difference
SOFT, TOO_SOFT = 0.1, 0.175  # softness; past the second, the blur passes for the vessels' width
_COARSE = 8
_REASONS = {
    "faintest_part": "vessels fade in part of the field",
    "vessel_share": "few vessels visible",
    "vessel_contrast": "hazy",
    "softness": "blurred",
    "green_cast": "uneven light or flare",
    "blue_cast": "uneven light or flare",
}


class Grade(Frozen):
    """Of one photograph."""

    gradability: float  # from 0 to 1
    measurable: bool
    reasons: str  # why it may give a poor result; empty for a good one


def grade(glance: Glance, model: GradingModel) -> Grade:
    """The reasons are the signs that cost a poor photograph most, and bad focus or exposure."""
    signs = signs_of(glance)
    gradability, costs = model.gradability(signs), model.costs(signs)
    reasons = []
    if gradability < model.poor_below or glance.vessel_share <= FEWEST_VESSELS:
        worst = sorted(costs, key=lambda name: -costs[name])
        reasons = [_REASONS[name] for name in worst if costs[name] >= 0.25 * costs[worst[0]] > 0]
    if signs["softness"] > SOFT:
        reasons.append(_REASONS["softness"])
    green = glance.colours[1]
    if (dark := (green < DARK).mean()) > MOST_DARK:
        reasons.append(f"too dark over {dark:.0%} of the field")
    if (burnt := (green > BURNT).mean()) > MOST_BURNT:
        reasons.append(f"overexposed over {burnt:.0%} of the field")
    # Flare alone can make graders refuse a photograph whose vessels are plain to see.
    least = FEW_VESSELS if gradability < model.ungradable_below else FEWEST_VESSELS
    measurable = glance.vessel_share > least and signs["softness"] <= TOO_SOFT
    return Grade(
        gradability=gradability, measurable=measurable, reasons="; ".join(dict.fromkeys(reasons))
    )


def signs_of(glance: Glance) -> dict[str, float]:
    """What gradability is learnt from. None depends on where the disc or the fovea lies."""
    fine, second, middle, coarse = glance.greens
    sharp, broad = (
        np.percentile(band[glance.inner], 98) + 0.002 for band in (second - fine, coarse - middle)
    )
    vessels = (glance.score > 0) & glance.inner
    visible = _local_means(np.maximum(middle - fine, 0) * sigmoid(glance.score), glance, 32)
    contrast = np.median((coarse - fine)[vessels]) if vessels.any() else 0
    red, green, blue = (cv2.LUT(channel, LOG_LEVELS) for channel in cv2.split(glance.pixels))
    green_cast, blue_cast = (
        np.ptp(np.percentile(_local_means(other - red, glance, 8), [10, 90]))
        for other in (green, blue)
    )
    return {
        "faintest_part": float(np.log(np.percentile(visible, 10) + 2e-5)),
        "vessel_share": float(np.log(glance.vessel_share + 0.005)),
        "vessel_contrast": float(np.log(max(contrast, 0) + 0.005)),
        "softness": float(np.log(max(1, SHARP * broad / max(sharp, 1e-3)))),
        "green_cast": float(green_cast),
        "blue_cast": float(blue_cast),
    }


def _local_means(plane: Plane, glance: Glance, sigma: float) -> Array:
    """The mean of the inner field about each of a grid of its points."""
    weight, shape = glance.inner.astype(np.float32), scaled_shape(plane.shape, 1 / _COARSE)
    total, weight = resize(plane * weight, shape), resize(weight, shape)
    total, around = (cv2.GaussianBlur(part, (0, 0), sigma / _COARSE) for part in (total, weight))
    return (total / (around + 1e-3))[weight > weight.max() / 2]
