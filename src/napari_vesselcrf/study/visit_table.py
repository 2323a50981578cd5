"""Read a table of visits, and pair each eye's photographs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from napari_vesselcrf.batch.inputs import find_inputs
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.file_tables import Say, file_finder, read_file_table
from napari_vesselcrf.io.files import real_path
from napari_vesselcrf.io.names import person
from napari_vesselcrf.io.tables import Row
from napari_vesselcrf.study.comparisons import eye_named
from napari_vesselcrf.study.visit_order import visit_ranks

KEYS = ("file", "subject", "eye", "visit")


@dataclass(frozen=True, eq=False)
class Shot:
    """One row of the table."""

    cells: Row
    paths: list[Path]  # every photograph that its name could mean


@dataclass(frozen=True)
class Pairing:
    """Two shots to compare, or one with the reason that it has no partner."""

    first: Shot | None
    second: Shot
    reason: str = ""


def read_pairings(table: Path, photographs: Path, consecutive: bool, say: Say) -> list[Pairing]:
    """Each later photograph with each of the first visit's, or of the visit before; eye by eye.

    Raises
    ------
    VesselError
        If the table lacks a column, or none of its photographs can be found.
    """
    rows = read_file_table(table, "file", KEYS, say, keep_others=True)
    if not rows:
        raise VesselError(f"{table.name} has no rows.")
    if missing := [key for key in KEYS if key not in rows[0]]:
        raise VesselError(f"{table.name} needs a column named '{missing[0]}'.")
    find = _photographs(photographs, table.parent)
    shots = [Shot(row | {"eye": eye_named(row["eye"], table)}, find(row["file"])) for row in rows]
    if not any(shot.paths for shot in shots):
        raise VesselError(
            f"No photograph that {table.name} names is in {photographs}; "
            "give their folder with --photographs."
        )
    eyes, strays = defaultdict(list), []
    for shot in shots:
        if empty := [key for key in KEYS if not shot.cells[key]]:
            strays.append(Pairing(None, shot, f"The row has no {' or '.join(empty)}."))
        else:
            eyes[person(shot.cells["subject"]), shot.cells["eye"]].append(shot)
    ranks = visit_ranks([[shot.cells["visit"] for shot in eye] for eye in eyes.values()], say)
    pairings = []
    for eye, own in zip(eyes.values(), ranks, strict=True):
        visits = [[s for s, r in zip(eye, own, strict=True) if r == n] for n in range(max(own) + 1)]
        if len(visits) == 1:
            pairings += [Pairing(None, shot, "This eye has no other visit.") for shot in eye]
        for before, visit in enumerate(visits[1:]):
            pairings += [Pairing(*p) for p in product(visits[before if consecutive else 0], visit)]
    return pairings + strays


def _photographs(folder: Path, beside: Path) -> Callable[[str], list[Path]]:
    """A name is a path from either folder, or else a photograph's name or stem below the first."""

    @cache
    def search() -> Callable[[str], set[Path]]:
        try:
            return file_finder(find_inputs([folder]), beside)
        except VesselError:  # it holds none
            return lambda _: set()

    def find(name: str) -> list[Path]:
        places = (start / name.replace("\\", "/") for start in (folder, beside))
        direct = next((real_path(place) for place in places if place.is_file()), None)
        return [direct] if direct else sorted(search()(name))

    return find
