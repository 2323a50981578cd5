"""Compare every pair of a table of visits, and write the tables. No case is ever changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from napari_vesselcrf.batch.inputs import with_decimal_point
from napari_vesselcrf.case.analysis import analyse, refreshed, segmented
from napari_vesselcrf.case.archive import SUFFIX, Archive
from napari_vesselcrf.case.file import unpack
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.columns import Column, names
from napari_vesselcrf.export.dictionary import DICTIONARY_COLUMNS, dictionary_rows
from napari_vesselcrf.io.files import reading, reporting_write_errors
from napari_vesselcrf.io.images import open_photograph
from napari_vesselcrf.io.recognition import stem_of
from napari_vesselcrf.io.tables import ROW_NUMBER, column_name, write_sheet
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.study.change import compare_visits
from napari_vesselcrf.study.change_rows import (
    CHANGES,
    VESSEL_CHANGES,
    Cells,
    change_cells,
    vessel_cells,
)
from napari_vesselcrf.study.known_cases import known_cases
from napari_vesselcrf.study.listing import RESULTS_FOLDER
from napari_vesselcrf.study.visit_table import KEYS, Pairing, Shot

TABLE, VESSEL_TABLE, DICTIONARY = "changes.csv", "vessel_changes.csv", "changes_dictionary.csv"
_OUR_MARKS = {TABLE: b"artery_verdict", VESSEL_TABLE: b"change_sd_pct", DICTIONARY: b"definition"}
_HELD = 4  # photographs in memory, so that an eye's first visit is measured once


@dataclass(frozen=True)
class Followed:
    """A pairing's row, and its vessels' rows."""

    pairing: Pairing
    row: Cells
    vessels: list[Cells] = field(default_factory=list)


def prepare_folder(out: Path) -> None:
    """Before any work: refuse a folder that cannot be made, or has the user's own such table."""
    with reporting_write_errors(out):
        out.mkdir(parents=True, exist_ok=True)
    for name, mark in _OUR_MARKS.items():
        if (out / name).exists():
            with reading(out / name, "a table") as file, file.open("rb") as stream:
                is_ours = mark in stream.readline()
            if not is_ours:
                raise VesselError(
                    f"{out} already has a {name} that vesselcrf did not write; choose another "
                    "folder, or rename that file."
                )


def follow_pairs(
    pairings: Sequence[Pairing], results: Sequence[Path], models: Models
) -> Iterator[Followed]:
    """Cases come from ``results``, or from beside the photographs; others are segmented afresh."""
    shots = [shot for p in pairings for shot in (p.first, p.second) if shot]
    nearby = {up / RESULTS_FOLDER for shot in shots for path in shot.paths for up in path.parents}
    known = known_cases([*results, *sorted(nearby, reverse=True)])

    @lru_cache(_HELD)
    def measured(shot: Shot) -> Measures:
        if len(shot.paths) != 1:
            problem = "names several photographs" if shot.paths else "was not found"
            raise VesselError(f"{shot.cells['file']} {problem}.")
        return _measured(shot.paths[0], known.get(shot.paths[0], []), models)

    for pairing in pairings:
        try:
            yield _followed(pairing, measured)
        except VesselError as error:
            yield Followed(pairing, {"status": "failed", "message": str(error)})
        except Exception as error:  # one pair must never stop a study
            yield Followed(pairing, {"status": "failed", "message": f"Unexpected {error!r}"})


def _followed(pairing: Pairing, measured: Callable[[Shot], Measures]) -> Followed:
    if pairing.first is None:
        return Followed(pairing, {"status": "unpaired", "message": pairing.reason})
    first, second = measured(pairing.first), measured(pairing.second)
    try:
        if first.case.photograph.checksum == second.case.photograph.checksum:
            raise VesselError("The two visits have the same photograph.")
        change = compare_visits(first, second)
    except VesselError as error:
        return Followed(pairing, {"status": "refused", "message": str(error)})
    row = change_cells(change, first.case, second.case) | {"status": "ok"}
    if first.case.eye == second.case.eye not in (None, pairing.second.cells["eye"]):
        caution = f"Both photographs seem to show a {first.case.eye} eye."
        row["message"] = f"{caution} {row['message']}".strip()
    return Followed(pairing, row, list(vessel_cells(change, first.case)))


def _measured(path: Path, homes: list[Path], models: Models) -> Measures:
    """A person's work comes before an automatic case, and that before segmenting again."""
    photograph, beside = open_photograph(path), path.with_name(stem_of(path) + SUFFIX)
    stored = [(Archive.read(home), home) for home in (*homes, beside) if home.exists()]
    for archive, home in sorted(stored, key=lambda found: not found[0].document.record.holds_work):
        same = archive.document.checksum == photograph.checksum
        if same or (archive.document.record.holds_work and home != beside):
            case = unpack(archive, home, photograph)
            return measure((segmented if case.segmented is None else refreshed)(case, models))
    return measure(analyse(photograph, model=models))


def write_follow_up(out: Path, followed: Sequence[Followed]) -> None:
    """Both tables, with the user's own columns at the end, and their dictionary."""
    extras = _extra_columns(name for name in followed[0].pairing.second.cells if name not in KEYS)
    software = version("napari-vesselcrf")
    keys = [_key_cells(one.pairing, extras) for one in followed]
    own = tuple(
        Column(header, f"Your column '{name}', from the {'earlier' if first else 'later'} row")
        for header, (name, first) in extras.items()
    )
    tables = {TABLE: CHANGES + own, VESSEL_TABLE: VESSEL_CHANGES + own}
    pairs = list(zip(keys, followed, strict=True))
    rows = (key | one.row | {"software": software} for key, one in pairs)
    write_sheet(out / TABLE, names(tables[TABLE]), rows)
    rows = (key | vessel for key, one in pairs for vessel in one.vessels)
    write_sheet(out / VESSEL_TABLE, names(tables[VESSEL_TABLE]), rows)
    write_sheet(out / DICTIONARY, DICTIONARY_COLUMNS, dictionary_rows(tables))


def _extra_columns(typed: Iterable[str]) -> dict[str, tuple[str, bool]]:
    """By our header: the user's column, and whether it is of the earlier visit."""
    taken = {ROW_NUMBER, *names(CHANGES), *names(VESSEL_CHANGES)}
    extras: dict[str, tuple[str, bool]] = {}
    for name in typed:
        header = name
        while taken & (wanted := {column_name(header), column_name(f"first_{header}")}):
            header = f"your_{header}"
        taken |= wanted
        extras |= {f"first_{header}": (name, True), header: (name, False)}
    return extras


def _key_cells(pairing: Pairing, extras: Mapping[str, tuple[str, bool]]) -> Cells:
    first, second = pairing.first.cells if pairing.first else {}, pairing.second.cells
    cells: Cells = {key: second[key] for key in ("subject", "eye")}
    for key in ("visit", "file"):
        cells |= {f"first_{key}": first.get(key), f"second_{key}": second[key]}
    for header, (name, is_first) in extras.items():
        cells[header] = with_decimal_point((first if is_first else second).get(name, ""))
    return cells
