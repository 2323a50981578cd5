"""What an output folder holds: an entry for every input, and a digest of every file we wrote."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from napari_vesselcrf.case.writer import locked
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.rows import PENDING, Row, urgency
from napari_vesselcrf.io.files import followed

FILE_NAME = "ledger.sqlite"
ANY_DIGEST = "*"
_ORDERS = ("ORDER BY file, output", "ORDER BY doubt DESC, file, output")
# The statements that lead from each version to the next; a new ledger goes through them all.
_SETTINGS_KEY = ""  # among the cells of ``extras``, which all have names
_UPGRADES = (
    """CREATE TABLE IF NOT EXISTS inputs (
        source TEXT PRIMARY KEY, file TEXT, output TEXT, folded TEXT UNIQUE,
        recipe TEXT DEFAULT '', doubt REAL DEFAULT 0, row TEXT);""",
    f"""ALTER TABLE inputs ADD COLUMN checksum TEXT DEFAULT '';
    ALTER TABLE inputs ADD COLUMN stamp TEXT DEFAULT '';
    ALTER TABLE inputs ADD COLUMN shelf TEXT DEFAULT '';
    CREATE TABLE readings (folded TEXT, shelf TEXT, row TEXT, PRIMARY KEY (folded, shelf));
    CREATE TABLE regions (folded TEXT PRIMARY KEY, cells TEXT);
    CREATE TABLE extras (folded TEXT PRIMARY KEY, cells TEXT);
    CREATE TABLE files (name TEXT PRIMARY KEY, digests TEXT);
    INSERT INTO files SELECT output || column1, '{ANY_DIGEST}' FROM inputs,
        (VALUES ('_vessels.png'), ('_segments.csv'), ('_calipers.csv'), ('_report.html'));
    INSERT INTO files SELECT 'thumbnails/' || output || '.jpg', '{ANY_DIGEST}' FROM inputs;
    INSERT INTO files SELECT 'overview_' || (rowid / 500 + 1) || '.html', '{ANY_DIGEST}'
        FROM inputs WHERE rowid % 500 = 0;
    INSERT INTO files SELECT column1, '{ANY_DIGEST}'
        FROM (VALUES ('results.csv'), ('overview.html')) WHERE EXISTS (SELECT 1 FROM inputs);""",
)


@dataclass(frozen=True)
class Entry:
    """One input."""

    source: Path
    output: str  # the stem of its files
    recipe: str = ""  # a digest of all that its row was made from; empty if it must be made again
    label: str = ""
    key: str = ""  # the way from the folder to ``source``
    checksum: str = ""  # of the photograph, once it has been read
    stamp: str = ""  # the file's size and times when it had that checksum


class TableRow(NamedTuple):
    """One photograph's row of the user's own table."""

    settings: Mapping[str, Any]  # its lengths and its scale
    extras: Row  # the other cells, to be copied to the results


class Ledger:
    """Change it only inside ``changing``."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder, self._db, self._changing = folder, connection, False

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One transaction, as the folder's only writer. It may be nested."""
        with locked(self.folder), nullcontext() if self._changing else self._db:
            outer, self._changing = self._changing, True
            try:
                yield
            finally:
                self._changing = outer

    def entries(self, doubtful_first: bool = False) -> list[Entry]:
        """In the order of ``rows``."""
        return self._select(_ORDERS[doubtful_first])

    def entry(self, output: str) -> Entry | None:
        """The one with this stem."""
        return next(iter(self._select("WHERE folded = ?", folded(output))), None)

    def rewrite(self, entries: Iterable[Entry], forgotten: Iterable[Entry] = ()) -> None:
        """Add or change entries, by their stems. Their rows stay, and they may exchange keys."""
        entries = list(entries)
        gone = [[folded(e.output)] for e in forgotten]
        for table in ("inputs", "extras", "regions"):
            self._db.executemany(f"DELETE FROM {table} WHERE folded = ?", gone)
        self._db.executemany(
            "UPDATE inputs SET source = NULL WHERE folded = ?",
            [[folded(e.output)] for e in entries],
        )
        self._db.executemany(
            """INSERT INTO inputs (source, file, output, folded, recipe, checksum, stamp)
            VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (folded) DO UPDATE SET
            (source, file, recipe, checksum, stamp) =
            (excluded.source, excluded.file, excluded.recipe, excluded.checksum, excluded.stamp)""",
            [
                (e.key, e.label, e.output, folded(e.output), e.recipe, e.checksum, e.stamp)
                for e in entries
            ],
        )

    def record(self, output: str, row: Row, recipe: str = "", checksum: str = "") -> None:
        """Set an entry's row, and what it was made from."""
        self._db.execute(
            "UPDATE inputs SET row = ?, doubt = ?, recipe = ? WHERE folded = ?",
            [json.dumps(row), urgency(row), recipe, folded(output)],
        )
        if checksum:
            self._db.execute(  # readings of the photograph that was there before are not this one's
                """DELETE FROM readings WHERE folded =
                (SELECT folded FROM inputs WHERE folded = ? AND checksum NOT IN ('', ?))""",
                [folded(output), checksum],
            )
            update = "UPDATE inputs SET checksum = ? WHERE folded = ?"
            self._db.execute(update, [checksum, folded(output)])

    def rows(self, doubtful_first: bool = False) -> Iterator[Row]:
        """One for each entry."""
        query = f"SELECT file, output, row FROM inputs {_ORDERS[doubtful_first]}"
        for file, output, row in self._db.execute(query):
            yield (json.loads(row) if row else PENDING) | {"file": file, "output": output}

    def record_regions(self, output: str, rows: Sequence[Row]) -> None:
        """Set an entry's rows of regions.csv, which all have the same columns."""
        cells = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
        insert = "INSERT OR REPLACE INTO regions VALUES (?, ?)"
        self._db.execute(insert, [folded(output), json.dumps(cells)])

    def regions(self, output: str) -> list[Row]:
        """As they were last recorded; they hold only while the entry's status is ok."""
        cells = json.loads(self._cell("SELECT cells FROM regions WHERE folded = ?", output) or "{}")
        return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]

    def record_reading(self, output: str, shelf: str, row: Row) -> None:
        """Set the row of one of an entry's readings."""
        insert = "INSERT OR REPLACE INTO readings VALUES (?, ?, ?)"
        self._db.execute(insert, [folded(output), shelf, json.dumps(row)])

    def forget_readings(self, readings: Iterable[tuple[str, str]]) -> None:
        """Each is a stem and a shelf."""
        keys = [(folded(output), shelf) for output, shelf in readings]
        self._db.executemany("DELETE FROM readings WHERE folded = ? AND shelf = ?", keys)

    def shelved(self) -> set[tuple[str, str]]:
        """The stem and the shelf of every reading."""
        query = "SELECT output, readings.shelf FROM readings JOIN inputs USING (folded)"
        return set(self._db.execute(query))

    def readings_of(self, output: str) -> dict[str, Row]:
        """An entry's readings, by their shelves."""
        query = "SELECT shelf, row FROM readings WHERE folded = ? ORDER BY shelf"
        return {shelf: json.loads(row) for shelf, row in self._db.execute(query, [folded(output)])}

    def shelf_in_results(self, output: str) -> str:
        """The shelf of the reading that is the entry's own case; empty if that is not known."""
        return self._cell("SELECT shelf FROM inputs WHERE folded = ?", output) or ""

    def put_in_results(self, output: str, shelf: str) -> None:
        """Set ``shelf_in_results``."""
        self._db.execute("UPDATE inputs SET shelf = ? WHERE folded = ?", [shelf, folded(output)])

    def table_row(self, output: str) -> TableRow:
        """What the user's last table said of an entry."""
        cells = json.loads(self._cell("SELECT cells FROM extras WHERE folded = ?", output) or "{}")
        return TableRow(cells.pop(_SETTINGS_KEY, {}), cells)

    def extra_columns(self) -> list[str]:
        """The names of all the ``extras``, in their table's order."""
        found = self._db.execute("SELECT cells FROM extras ORDER BY folded")
        names = {name: None for (cells,) in found for name in json.loads(cells)}
        return [name for name in names if name != _SETTINGS_KEY]

    def set_table_rows(self, rows: Mapping[str, TableRow]) -> None:
        """Replace the ``table_row`` of these stems."""
        pairs = (
            (folded(output), json.dumps({**row.extras, _SETTINGS_KEY: row.settings}))
            for output, row in rows.items()
        )
        self._db.executemany("INSERT OR REPLACE INTO extras VALUES (?, ?)", pairs)

    def digests(self, name: str) -> list[str]:
        """Those that the file of this name has if it is as we wrote it."""
        found = self._db.execute("SELECT digests FROM files WHERE name = ?", [name]).fetchone()
        return found[0].split() if found else []

    def claim(self, digests: Mapping[str, list[str]]) -> None:
        """Set ``digests`` for these names."""
        pairs = [(name, " ".join(ours)) for name, ours in digests.items()]
        self._db.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", pairs)

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM inputs").fetchone()[0]

    def _cell(self, query: str, output: str) -> str | None:
        found = self._db.execute(query, [folded(output)]).fetchone()
        return found and found[0]

    def _select(self, clause: str, *values: str) -> list[Entry]:
        query = f"SELECT output, recipe, file, source, checksum, stamp FROM inputs {clause}"
        return [
            Entry(followed(row[3], self.folder), *row) for row in self._db.execute(query, values)
        ]


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """The folder's ledger, made or upgraded if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / FILE_NAME, timeout=600)) as connection:
            with locked(folder):
                _upgrade(connection, folder)
            yield Ledger(folder.resolve(), connection)
    except (sqlite3.OperationalError, OSError) as error:
        raise VesselError(f"Cannot keep results in {folder}: {error}.") from error
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise VesselError(
            f"{folder / FILE_NAME} is damaged ({error}). Delete it, and run or open the folder of "
            "photographs again: it is rebuilt, and every case and correction is kept."
        ) from error


def _upgrade(connection: sqlite3.Connection, folder: Path) -> None:
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(_UPGRADES):
        raise VesselError(f"A newer napari-vesselcrf wrote {folder}; please upgrade.")
    for reached, statements in enumerate(_UPGRADES[version:], version + 1):
        connection.executescript(f"BEGIN; {statements} PRAGMA user_version = {reached}; COMMIT;")


def folded(name: str) -> str:
    """The same for any two names that some file system would take as one."""
    return normalize("NFC", name).casefold()
