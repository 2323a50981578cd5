"""Labelled photographs, listed in a table or laid out in folders."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.measurements import Measurements
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.core.arrays import Mask, Rgb
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.images import images_in, read_mask, read_photograph
from napari_vesselcrf.io.tables import Row, number, read_table

_FILE_COLUMNS = ("vessels", "fov", "artery_vein", "reflex", "disc")
_NUMBER_COLUMNS = ("disc_x", "disc_y", "disc_diameter", "calibre", "camera_angle", "weight")


@dataclass(frozen=True)
class Example:
    image: Path
    set: str = ""
    split: str = "train"
    vessels: Path | None = None
    fov: Path | None = None
    artery_vein: Path | None = None
    reflex: Path | None = None
    disc: Path | None = None
    disc_x: float | None = None
    disc_y: float | None = None
    disc_diameter: float | None = None
    calibre: float | None = None
    camera_angle: float | None = None
    weight: float = 1.0

    def read(self) -> tuple[Rgb, Mask, Mask]:
        """The photograph, its field of view and its labelled vessels (empty if unlabelled)."""
        image = read_photograph(self.image)
        fov = read_mask(self.fov, image.shape) if self.fov else find_fov(image)
        vessels = read_mask(self.vessels, image.shape) if self.vessels else np.zeros_like(fov)
        return image, fov, vessels

    def measure(self, image: Rgb, fov: Mask) -> Measurements:
        """The listed measurements, with proposals for the rest."""
        return propose(image, fov, self.disc_diameter or None, self.calibre)

    @cached_property
    def scale_diameter(self) -> float:
        return self.disc_diameter or self.measure(*self.read()[:2]).disc_diameter

    def read_classes(self) -> tuple[Mask, Mask]:
        """Pixels labelled artery (red) and vein (blue); crossings and doubts are neither."""
        assert self.artery_vein is not None
        red, green, blue = np.moveaxis(read_photograph(self.artery_vein) > 127, -1, 0)
        return red & ~green & ~blue, blue & ~green & ~red


def list_examples(
    source: Path,
    *,
    labels: Path | None = None,
    measurements: Path | None = None,
    split: str = "train",
    sets: Sequence[str] = (),
) -> list[Example]:
    """The rows of ``split`` in a table, or a folder's photographs paired with ``labels``."""
    if source.is_dir():
        if labels is None or not labels.is_dir():
            raise VesselError("A folder of photographs needs --labels, the folder of their masks.")
        photographs = images_in(source)
        rows = [
            {"image": photograph.name, "vessels": str(mask.resolve())}
            for photograph, mask in zip(photographs, masks_for(photographs, labels), strict=True)
        ]
        folder = source
    else:
        rows, folder = read_table(source, "image"), source.parent
    extra = {row["image"]: row for row in read_table(measurements, "image")} if measurements else {}
    examples = [
        _example(row | {k: v for k, v in extra.get(row["image"], {}).items() if v}, folder)
        for row in rows
        if (row.get("split") or split).lower() == split and (not sets or row.get("set") in sets)
    ]
    if not examples:
        raise VesselError(f"{source.name} has no {split} photographs in the chosen sets.")
    return examples


def with_vessels(examples: Sequence[Example]) -> list[Example]:
    if not (labelled := [example for example in examples if example.vessels]):
        raise VesselError("No listed photograph has a mask in the column 'vessels'.")
    return labelled


def _example(row: Row, folder: Path) -> Example:
    fields: dict = {n: value for n in _NUMBER_COLUMNS if (value := number(row, n)) is not None}
    for name in ("image", *_FILE_COLUMNS):
        if row.get(name):
            fields[name] = folder / row[name].replace("\\", "/")
    if "image" not in fields:
        raise VesselError("A row of the table names no image.")
    return Example(set=row.get("set", ""), **fields)


def masks_for(photographs: Sequence[Path], folder: Path) -> list[Path]:
    """For each photograph, the mask whose name is its stem, perhaps with a suffix."""
    if not folder.is_dir():
        raise VesselError(f"{folder} is not a folder.")
    stems = {photograph.stem.casefold() for photograph in photographs}
    owned = defaultdict(list)
    themselves = {photograph.resolve() for photograph in photographs}
    for mask in (path for path in images_in(folder) if path.resolve() not in themselves):
        name = mask.stem.casefold()
        starts = [name, *(name[: cut.start()] for cut in re.finditer(r"[\W_]", name))]
        owned[max(stems.intersection(starts), key=len, default=None)].append(mask)
    for photograph in photographs:
        if (count := len(owned[photograph.stem.casefold()])) != 1:
            raise VesselError(
                f"{folder} has {count} masks named after {photograph.name}; it needs exactly one."
            )
    return [owned[photograph.stem.casefold()][0] for photograph in photographs]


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
