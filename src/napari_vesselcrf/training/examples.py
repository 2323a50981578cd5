"""Labelled photographs, listed in a table or laid out in folders."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.core.arrays import Mask, Rgb
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.images import read_mask, read_photograph
from napari_vesselcrf.model.roles import Models


@dataclass(frozen=True)
class Example:
    """One row of a list: a photograph, and whatever is known about it."""

    image: Path
    set: str = ""
    split: str = "train"
    vessels: Path | None = None
    vessels_second: Path | None = None
    fov: Path | None = None
    artery_vein: Path | None = None
    reflex: Path | None = None
    disc: Path | None = None
    disc_x: float | None = None
    disc_y: float | None = None
    disc_diameter: float | None = None
    fovea_x: float | None = None
    fovea_y: float | None = None
    good: float | None = None
    subject: str = ""
    eye: str = ""
    calibre: float | None = None
    camera_angle: float | None = None
    weight: float = 1.0

    def read(self) -> tuple[Rgb, Mask, Mask]:
        """The photograph, its field of view and its labelled vessels (empty if unlabelled)."""
        image = read_photograph(self.image)
        fov = read_mask(self.fov, image.shape, kind="field") if self.fov else find_fov(image)
        if not self.vessels:
            return image, fov, np.zeros_like(fov)
        return image, fov, read_mask(self.vessels, image.shape, kind="vessels")

    def measure(self, image: Rgb, fov: Mask, models: Models) -> Measurements:
        """The listed measurements, with proposals for the rest."""
        return propose(image, fov, models, self.disc_diameter or None, self.calibre)

    def read_classes(self) -> tuple[Mask, Mask]:
        """Pixels labelled artery (red) and vein (blue); crossings and doubts are neither."""
        assert self.artery_vein is not None
        red, green, blue = np.moveaxis(read_photograph(self.artery_vein) > 127, -1, 0)
        return red & ~green & ~blue, blue & ~green & ~red


def with_vessels(examples: Sequence[Example]) -> list[Example]:
    """Those that have a vessel mask; raises ``VesselError`` if none has."""
    if not (labelled := [example for example in examples if example.vessels]):
        raise VesselError("No listed photograph has a mask in the column 'vessels'.")
    return labelled


def hold_back(examples: Sequence[Example], every: int) -> tuple[list[Example], list[Example]]:
    """Split into training and validation, taking every n-th photograph of each set."""
    if len(examples) < 2:
        raise VesselError("Training needs at least two photographs: one is held back to validate.")
    by_set = defaultdict(list)
    for example in examples:
        by_set[example.set].append(example)
    validation = [e for group in by_set.values() for e in group[every // 2 :: every]]
    validation = validation or [examples[-1]]
    return [example for example in examples if example not in validation], validation
