"""Central retinal artery and vein equivalents (Knudtson et al. 2003), with their errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.classes import KINDS, VesselClass
from napari_vesselcrf.morphometry.trunks import Trunk

BRANCHING = {"artery": 0.88, "vein": 0.95}
DRAWS = 600
# These errors are set so that the intervals cover repeat photographs.
WIDTH_ERROR = 0.01  # of each vessel, beyond what its own profiles show
BLUR_ERROR = 0.05
BLUR_LEVERAGE = 9.0  # a width falls by this times (blur / width)² for each unit of log blur
COMMON_ERROR = 0.01  # of all the vessels of a class together, as with the pulse
FOCUSED = 0.015  # DD of blur, past which all the vessels may seem wider or narrower together
FOCUS_ERROR = 15.0  # for each DD of blur past that
VESSELS_AROUND = 7  # of a class that are wide enough to count, in a whole circle


@dataclass(frozen=True, eq=False)
class Candidates:
    """The vessels from which a pair of equivalents is made."""

    # The trunks, widest first, and then as they would be if forks were judged otherwise.
    choices: Sequence[Sequence[Trunk]]
    count: int  # how many of the widest are combined
    blur: float  # the photograph's, in pixels
    disc_diameter: float
    unseen: float  # the share of the way round the disc that is out of view

    def used(self, kind: VesselClass) -> list[list[Trunk]]:
        """For each choice, the widest measured trunks of a class."""
        return [
            [trunk for trunk in trunks if trunk.kind == kind and len(trunk.stations)][: self.count]
            for trunks in self.choices
        ]

    def value(self, kind: VesselClass) -> float:
        """The mean over the choices, so that it does not jump when a fork lies near the limit."""
        values = [knudtson([t.width for t in trunks], kind) for trunks in self.used(kind) if trunks]
        return float(np.mean(values)) if values else np.nan

    @cached_property
    def ratio(self) -> float:
        """The AVR, however doubtful; NaN if a class has no vessel."""
        return self.value("artery") / self.value("vein")

    @cached_property
    def draws(self) -> dict[VesselClass, Array]:
        """What else the equivalents might have been."""
        rng = np.random.default_rng(0)
        drawn = [_draw(rng, t, self.count, self.blur, self.unseen) for t in self.choices if t]
        focus = np.exp(rng.normal(0, self._focus_error, DRAWS * len(drawn)))
        return {kind: focus * np.concatenate([each[kind] for each in drawn]) for kind in KINDS}

    @property
    def main_doubt(self) -> str:
        """What widens the error bars most, for a person."""
        settled = self.supposing(lambda trunk: replace(trunk, probability=1.0))
        one_choice = replace(settled, choices=settled.choices[:1])
        every, but_classes, but_choices = (c._variance for c in (self, settled, one_choice))
        focus = len(KINDS) * self._focus_error**2
        shares = {
            "check the vessels' classes": every - but_classes,
            "a wide vessel forks, or turns away, at the limit of what counts": (
                but_classes - but_choices
            ),
            "the vessels are too few, or too indistinct": but_choices - focus,
            "the photograph is too blurred": focus,
        }
        return max(shares, key=lambda reason: shares[reason])

    @property
    def _focus_error(self) -> float:
        return FOCUS_ERROR * max(0.0, self.blur / self.disc_diameter - FOCUSED)

    @property
    def _variance(self) -> float:
        return float(np.nansum([(spread(1, self.draws[k] / self.value(k))) ** 2 for k in KINDS]))

    def supposing(self, change: Callable[[Trunk], Trunk]) -> Self:
        """With ``change`` made to every trunk; it must keep their widths."""
        return replace(self, choices=[list(map(change, trunks)) for trunks in self.choices])


@dataclass(frozen=True, eq=False)
class Equivalent:
    """Of one class, in pixels."""

    candidates: Candidates
    kind: VesselClass
    trunks: list[Trunk]  # those that it is made from
    value: float

    @property
    def draws(self) -> Array:
        """What else it might have been."""
        return self.candidates.draws[self.kind]


def knudtson(widths: ArrayLike, kind: str) -> Array:
    """Combine widest with narrowest along the last axis, carrying an odd middle value, to one."""
    values = np.sort(widths)
    while (count := values.shape[-1]) > 1:
        half = count // 2
        pairs = BRANCHING[kind] * np.hypot(values[..., :half], values[..., : -half - 1 : -1])
        values = np.sort(np.concatenate([pairs, values[..., half : count - half]], axis=-1))
    return values[..., 0][()]


def equivalents(candidates: Candidates) -> dict[VesselClass, Equivalent]:
    """The equivalent of each class that has a measured vessel."""
    return {
        kind: Equivalent(candidates, kind, trunks, candidates.value(kind))
        for kind in KINDS
        if (trunks := candidates.used(kind)[0])
    }


def spread(value: float, draws: Array) -> float:
    """One standard deviation, about the figure that is reported and not about the draws' mean."""
    return float(np.sqrt(np.mean((draws - value) ** 2)))


def _draw(
    rng: np.random.Generator, trunks: Sequence[Trunk], count: int, blur: float, unseen: float
) -> dict[VesselClass, Array]:
    """Equivalents with every doubt thrown at random: widths, blur, classes and unseen vessels."""
    width, error, sure, tree = (
        np.array([getattr(trunk, name) for trunk in trunks])
        for name in ("width", "error", "probability", "tree")
    )
    leverage = np.minimum(BLUR_LEVERAGE * (blur / width) ** 2, 1.5)
    noise = rng.normal(0, np.hypot(error, WIDTH_ERROR), (DRAWS, len(trunks)))
    widths = width * np.exp(noise + rng.normal(0, BLUR_ERROR, (DRAWS, 1)) * leverage)
    trees = np.unique(tree, return_inverse=True)[1]  # a tree's vessels change class together
    wrong = rng.random((DRAWS, trees.max() + 1))[:, trees] > sure
    is_artery = np.array([trunk.kind == "artery" for trunk in trunks]) ^ wrong
    drawn = {}
    for kind, member in zip(KINDS, (is_artery, ~is_artery), strict=True):
        seen = np.array([t.width for t in trunks if t.kind == kind][:count] or [0.0])
        hidden = rng.choice(seen[len(seen) > 2 :], (DRAWS, VESSELS_AROUND))
        hidden *= rng.random(hidden.shape) < unseen
        # Where fewer were found than are combined, the rest were presumably too thin to see.
        faint = rng.uniform(0.4, 0.8, (DRAWS, count)) * min(seen[-1], 0.5 * seen[0])
        widest = np.sort(np.hstack([widths * member, hidden, faint]))[:, -count:]
        drawn[kind] = knudtson(widest, kind) * np.exp(rng.normal(0, COMMON_ERROR, DRAWS))
    return drawn
