"""How much each set of photographs counts in training."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.training.examples import Example


def parse_shares(words: Iterable[str]) -> dict[str, float]:
    """Read words such as ``HRF=60``."""
    shares = {}
    for word in words:
        match = re.fullmatch(r"(.+)=(\d*\.?\d+)", word)
        if not match or not float(match[2]):
            raise VesselError(f"'{word}' is not a set and a positive weight, such as HRF=60.")
        shares[match[1]] = float(match[2])
    return shares


def with_shares(examples: Sequence[Example], shares: Mapping[str, float]) -> list[Example]:
    """Scale the weights of each named set, so that they add up to its share."""
    totals: defaultdict[str, float] = defaultdict(float)
    for example in examples:
        totals[example.set] += example.weight
    if absent := shares.keys() - totals.keys():
        raise VesselError(f"No listed train photograph is in the set {min(absent)}.")
    return [
        replace(e, weight=e.weight * shares.get(e.set, totals[e.set]) / totals[e.set])
        for e in examples
    ]
