"""How the calibre of an eye's vessels changed between two visits, and whether that is real."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.morphometry.classes import KINDS, VesselClass
from napari_vesselcrf.morphometry.stations import typical_width
from napari_vesselcrf.study.alignment import Alignment, align
from napari_vesselcrf.study.sites import ACROSS, Sites, match_sites
from napari_vesselcrf.study.widening import widenings

NARROWER, WIDER, WITHIN_ERROR = "narrower", "wider", "within error"
COVERAGE = 1.96  # standard deviations, for 95%
FEWEST_SITES, FEWEST_VESSELS = 3, 3
THINNEST = 0.025  # DD, of the mask; thinner vessels only help to tell the blur
CONTRAST_REACH = 0.06  # DD
# Standard deviations of the log of a ratio of widths, set on repeat photographs.
VAGUEST = 0.06  # of a vessel's own estimate, beyond which it is not given
FIT_SD_GAIN = 1.2  # on that estimate's
VESSEL_SD = 0.02  # shared by the sites of a vessel: the pulse, and the sheen beside it
CLASS_SD_GAIN = 1.6  # the vessels of a class do not err independently
ARTERY_SD_GAIN = 1.1  # on their average: they are paler, so the sheen counts for more
# Shared by all the vessels: in any pair, and as the two differ in haze and in focus.
SHOT_SD, CONTRAST_SD, BLUR_SD = 0.01, 0.028, 0.047


@dataclass(frozen=True)
class Difference:
    """Mean calibres at the same sites, both in pixels of the first photograph."""

    before: float
    after: float
    sd: float  # of ``change``, between photographs of an eye that has not changed
    sites: int

    @property
    def change(self) -> float:
        """As a share: −0.05 is 5% narrower."""
        return self.after / self.before - 1

    @property
    def margin(self) -> float:
        """The change that 95% of repeat photographs stay within."""
        return COVERAGE * self.sd

    @property
    def verdict(self) -> str:
        """``narrower``, ``wider`` or ``within error``."""
        if abs(self.change) <= self.margin:
            return WITHIN_ERROR
        return WIDER if self.change > 0 else NARROWER

    def __str__(self) -> str:
        return f"{self.change:+z.1%} ± {self.margin:.1%}: {self.verdict}".replace("-", "−")


@dataclass(frozen=True, eq=False)
class VesselChange:
    """One vessel, from fork to tip, as far as both photographs show it."""

    kind: VesselClass
    stretches: Array  # (sites, steps, 2) where it was measured, in the first photograph
    difference: Difference

    @property
    def middle(self) -> Array:
        """A point on it, in the first photograph."""
        centres = self.stretches[:, self.stretches.shape[1] // 2]
        return centres[np.linalg.norm(centres - centres.mean(axis=0), axis=1).argmin()]


@dataclass(frozen=True, eq=False)
class Change:
    """From the first visit to the second. ``classes`` lacks one with too few vessels in common."""

    alignment: Alignment
    vessels: list[VesselChange]  # the widest first
    classes: dict[VesselClass, Difference]
    blurs: tuple[float, float]  # in pixels of the first photograph
    magnification: float  # the second's pixels for each of the first's


def compare_visits(first: Case | Measures, second: Case | Measures) -> Change:
    """Measure two photographs of one eye on the same vessels, at the same sites and one scale.

    Parameters
    ----------
    first, second : the earlier and the later visit. Passing their measures only saves time.

    Raises
    ------
    VesselError
        If either is ungradable or stale, they show different eyes, or they share no vessel that
        can be measured.
    """
    cases = [visit.case if isinstance(visit, Measures) else visit for visit in (first, second)]
    for case, which in zip(cases, ("earlier", "later"), strict=True):
        if isinstance(case, Case):  # aligning refuses anything else
            case.check_fresh()
            if case.ungradable:
                reason = case.record.rejected or case.record.quality
                raise VesselError(f"The {which} photograph is ungradable: {reason}.")
    alignment = align(*cases)
    before, after = (v if isinstance(v, Measures) else measure(v) for v in (first, second))
    return change_between(before, after, alignment)


def change_between(first: Measures, second: Measures, alignment: Alignment) -> Change:
    """As ``compare_visits``, for photographs that are already aligned."""
    sites = match_sites(first, second, alignment)
    too_few = VesselError("The two photographs share too few sharp vessels to compare calibres.")
    if sites is None:
        raise too_few
    found, unit = widenings(sites), first.retina.disc_diameter
    shared = SHOT_SD**2 + CONTRAST_SD**2 * _unlike_contrast(sites)
    shared += (BLUR_SD * np.log(sites.blurs[0] / sites.blurs[1])) ** 2
    vessels, rows = [], []
    for index in np.unique(sites.vessels):
        own = np.flatnonzero(sites.vessels == index)
        calibre = typical_width(sites.calibres[own][~np.isnan(sites.calibres[own])] * unit)
        ratio, sd = found.pooled(own)
        wide = sites.rough_widths[own].mean() > THINNEST
        if calibre and wide and len(own) >= FEWEST_SITES and sd < VAGUEST:
            variance = (FIT_SD_GAIN * sd) ** 2 + VESSEL_SD**2
            difference = _difference(calibre, ratio, variance + shared, len(own))
            kind = first.retina.trees.vessels[index].kind
            vessels.append(VesselChange(kind, sites.stretches[own], difference))
            rows.append((calibre, ratio, 1 / variance, len(own)))
    if not vessels:
        raise too_few
    classes = {}
    for kind in KINDS:
        calibres, ratios, weights, counts = np.array(rows)[[v.kind == kind for v in vessels]].T
        if len(weights) >= FEWEST_VESSELS:
            calibre, ratio = np.average([calibres, ratios], axis=1, weights=weights)
            variance = CLASS_SD_GAIN**2 / weights.sum() + shared
            variance *= ARTERY_SD_GAIN**2 if kind == "artery" else 1
            classes[kind] = _difference(calibre, ratio, variance, counts.sum())
    vessels.sort(key=lambda vessel: -vessel.difference.before)
    blurs = sites.blurs * unit
    return Change(alignment, vessels, classes, (blurs[0], blurs[1]), sites.magnification)


def _unlike_contrast(sites: Sites) -> float:
    """The root mean square of the log of the ratio of the wide vessels' contrasts."""
    wide = sites.rough_widths >= min(THINNEST, sites.rough_widths.max())
    levels = sites.levels[:, wide][..., np.abs(ACROSS) < CONTRAST_REACH]
    first, second = np.log(np.log1p(levels).std(axis=-1) + 1e-4)
    return float(np.sqrt(np.mean((second - first) ** 2)))


def _difference(calibre: float, log_ratio: float, variance: float, sites: int) -> Difference:
    after = calibre * np.exp(log_ratio)
    return Difference(float(calibre), float(after), float(np.sqrt(variance)), int(sites))
