"""How well a mask agrees with a reference, inside the field of view."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from skimage.morphology import skeletonize

from napari_vesselcrf.core.arrays import Mask

COLUMNS = ("Se", "Sp", "Pr", "F1", "G-mean", "MCC", "clDice", "Reflex miss")


@dataclass(frozen=True)
class Scores:
    """Of one mask, or the average of several."""

    sensitivity: float
    specificity: float
    precision: float
    f1: float
    g_mean: float
    mcc: float
    cl_dice: float
    reflex_missed: int = 0
    reflex_pixels: int = 0

    def by_column(self) -> dict[str, float | None]:
        """Keyed by ``COLUMNS``; the reflex miss is None without a reflex mask."""
        miss = self.reflex_missed / self.reflex_pixels if self.reflex_pixels else None
        return dict(zip(COLUMNS, (*astuple(self)[:-2], miss), strict=True))


def f1_score(found: Mask, truth: Mask) -> float:
    """The Dice overlap; 0 if both are empty."""
    return _ratio(2 * _count(found & truth), _count(found) + _count(truth))


def score(found: Mask, truth: Mask, fov: Mask, reflex: Mask | None = None) -> Scores:
    """Every score inside ``fov``. ``reflex`` marks the central-reflex pixels of the truth."""
    found, truth = found & fov, truth & fov
    tp = _count(found & truth)
    fp, fn = _count(found) - tp, _count(truth) - tp
    tn = _count(fov) - tp - fp - fn
    sensitivity, specificity = _ratio(tp, tp + fn), _ratio(tn, tn + fp)
    marked = np.zeros(0, bool) if reflex is None else found[reflex & fov]
    return Scores(
        sensitivity,
        specificity,
        precision=_ratio(tp, tp + fp),
        f1=f1_score(found, truth),
        g_mean=math.sqrt(sensitivity * specificity),
        mcc=_ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        cl_dice=_cl_dice(found, truth),
        reflex_missed=_count(~marked),
        reflex_pixels=marked.size,
    )


def average(scores: Sequence[Scores]) -> Scores:
    """The mean over photographs, with G-mean from the mean Se and Sp as in the paper.

    Reflex pixels are pooled, because some photographs have few.
    """
    table = np.array([astuple(item) for item in scores])
    mean = Scores(*table[:, :-2].mean(0).tolist(), *table[:, -2:].sum(0).astype(int).tolist())
    return replace(mean, g_mean=math.sqrt(mean.sensitivity * mean.specificity))


def _cl_dice(found: Mask, truth: Mask) -> float:
    """The harmonic mean of the share of each skeleton that lies in the other mask."""
    shares = [other[skeletonize(mask)] for mask, other in ((found, truth), (truth, found))]
    precision, recall = (_ratio(_count(share), share.size) for share in shares)
    return _ratio(2 * precision * recall, precision + recall)


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
