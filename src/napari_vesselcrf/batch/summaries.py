"""The files that speak for a whole output folder: its tables, overview, dictionary and methods."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from napari_vesselcrf.batch.folder import (
    DICTIONARY,
    METHODS,
    READINGS_TABLE,
    REGIONS_TABLE,
    SUMMARIES,
    TABLE,
    WORKBOOK,
    replace_files,
)
from napari_vesselcrf.batch.ledger import Ledger
from napari_vesselcrf.batch.readings import AUTOMATIC
from napari_vesselcrf.case.archive import SUFFIX
from napari_vesselcrf.case.writer import OTHER_VERSION, locked
from napari_vesselcrf.export import columns
from napari_vesselcrf.export.columns import Column, names
from napari_vesselcrf.export.dictionary import DICTIONARY_COLUMNS, dictionary_rows
from napari_vesselcrf.export.methods import methods_text
from napari_vesselcrf.export.overview import page_names, write_overview
from napari_vesselcrf.export.rows import PENDING, Row, is_graded
from napari_vesselcrf.export.tally import Tally
from napari_vesselcrf.io.files import partial_file, write_bytes
from napari_vesselcrf.io.names import person
from napari_vesselcrf.io.tables import ROW_NUMBER, write_sheet
from napari_vesselcrf.io.workbooks import write_workbook

_FIRST: Row = {"reading": "first", "round": 1}
_AUTOMATIC: Row = {"reading": AUTOMATIC}


def write_summaries(ledger: Ledger, unsettled: Collection[str] = ()) -> None:
    """Write them all. Entries whose stems are ``unsettled`` show as pending."""
    with locked(ledger.folder):
        pages = page_names(len(ledger))
        files = {name: partial_file(ledger.folder) for name in (*pages, *SUMMARIES)}
        try:
            _write(_Tables(ledger, unsettled), files, pages)
            replace_files(ledger, list(files), files)
        finally:
            for path in files.values():
                path.unlink(missing_ok=True)


class _Tables:
    """The ledger's rows as the tables show them. Each is read afresh, to keep memory flat."""

    def __init__(self, ledger: Ledger, unsettled: Collection[str]) -> None:
        self.ledger, self._unsettled = ledger, unsettled
        self._others = _other_versions(ledger.folder)
        self.masked: Counter[str] = Counter()  # once ``readings`` has been read through

    def results(self, doubtful_first: bool = False) -> Iterator[Row]:
        for row in self.ledger.rows(doubtful_first):
            if row["output"] in self._unsettled:
                row = {**PENDING, "file": row["file"], "output": row["output"]}
            if other := self._others.get(str(row["output"])):
                message = f"{row['message']} Another version is in {other}.".strip()
                row = {**row, "message": message}
            yield row

    def with_extras(self) -> Iterator[Row]:
        for row in self.results():
            yield {**self.ledger.table_row(str(row["output"])).extras, **row}

    def regions(self) -> Iterator[Row]:
        for row in self.results():
            if row["status"] == "ok":
                for region in self.ledger.regions(str(row["output"])):
                    yield {"file": row["file"], **region}

    def readings(self) -> Iterator[Row]:
        for row in self.results():
            stem = str(row["output"])
            shared = {**self.ledger.table_row(stem).extras, "file": row["file"], "output": stem}
            rows = {
                shelf: {**reading, **shared, "in_results": False}
                for shelf, reading in self.ledger.readings_of(stem).items()
            }
            if row["status"] != "pending" and (rows or row["status"] != "failed"):
                # Only the rows of release 0.1 and of failures have no word on their reading.
                kind = _FIRST if is_graded(row) else _AUTOMATIC
                shelf = self.ledger.shelf_in_results(stem) or str(kind["reading"])
                rows[shelf] = {**kind, **row, **shared, "in_results": True}
            self._count_masked(list(rows.values()))
            yield from sorted(
                rows.values(), key=lambda r: (r.get("round") or 0, str(r.get("grader")))
            )

    def _count_masked(self, rows: list[Row]) -> None:
        graded = [row for row in rows if is_graded(row)]
        seen: set[str] = set()
        for row in sorted(graded, key=lambda row: int(row.get("round") or 0)):
            grader = person(str(row.get("grader") or ""))
            if row["reading"] == "masked":
                self.masked["intra" if grader in seen else "inter"] += 1
            seen.add(grader)


def _write(tables: _Tables, files: Mapping[str, Path], pages: list[str]) -> None:
    ledger, tally = tables.ledger, Tally()
    extras = tuple(Column(name, "Copied from your own table") for name in ledger.extra_columns())
    results, readings = (*columns.RESULTS, *extras), (*columns.READINGS, *extras)
    numbered = (Column(ROW_NUMBER, "Counts the table's rows, from 1"),)
    described = {
        TABLE: (*numbered, *results),
        READINGS_TABLE: (*numbered, *readings),
        REGIONS_TABLE: (*numbered, *columns.REGIONS),
        "*_segments.csv": columns.SEGMENTS,
        "*_calipers.csv": (*numbered, *columns.CALIPERS),
        "*_by_hand.csv": (*numbered, *columns.BY_HAND),
    }
    dictionary = (DICTIONARY_COLUMNS, list(dictionary_rows(described)))

    def counted() -> Iterator[Row]:
        for row in tables.with_extras():
            tally.add(row)
            yield row

    write_sheet(files[TABLE], names(results), counted())
    write_sheet(files[READINGS_TABLE], names(readings), tables.readings())
    write_sheet(files[REGIONS_TABLE], names(columns.REGIONS), tables.regions())
    write_sheet(files[DICTIONARY], *dictionary)
    sheets = {"results": (names(results), tables.with_extras()), "dictionary": dictionary}
    write_workbook(files[WORKBOOK], sheets, typed=names(extras))
    write_bytes(files[METHODS], methods_text(tally, tables.masked).encode(errors="replace"))
    ranked = tables.results(doubtful_first=True)
    write_overview({p: files[p] for p in pages}, tally, ranked, ledger.folder / "thumbnails")


def _other_versions(folder: Path) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in sorted(folder.glob(f"*{OTHER_VERSION}*{SUFFIX}")):
        stem = path.name.rpartition(OTHER_VERSION)[0]
        found[stem] = ", ".join(filter(None, [found.get(stem), path.name]))
    return found
