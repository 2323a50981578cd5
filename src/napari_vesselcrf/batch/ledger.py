"""What an output folder holds: one entry for every input that was ever run into it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from napari_vesselcrf.case.file import SUFFIX, read_document
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import checksum, relative_path
from napari_vesselcrf.io.tables import Cell

FILE_NAME = "ledger.sqlite"
VERSION = 1
_SCHEMA = """CREATE TABLE IF NOT EXISTS inputs (
    source TEXT PRIMARY KEY, file TEXT, output TEXT, folded TEXT UNIQUE,
    recipe TEXT DEFAULT '', doubt REAL DEFAULT 0, row TEXT)"""
_INTERRUPTED = {"status": "failed", "message": "Not segmented yet."}


@dataclass(frozen=True)
class Entry:
    source: Path
    output: str  # the stem of this input's files
    recipe: str  # digests of the photograph and the settings behind the row; empty if it failed


class Ledger:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder, self._db = folder, connection

    def enrol(self, source: Path, label: str) -> Entry:
        """The input's entry, made if it is new, with a stem that no other input has."""
        key = self._key(source)
        found = self._db.execute("SELECT output, recipe FROM inputs WHERE source = ?", [key])
        if known := found.fetchone():
            return Entry(source, *known)
        stem = output = _text(source.name if source.suffix[1:].isdigit() else source.stem)[:180]
        if moved := self._moved_from(source, output):
            update = "UPDATE inputs SET source = ?, file = ?, recipe = '' WHERE output = ?"
            self._db.execute(update, [key, _text(label), moved])
            return Entry(source, moved, "")
        if output in self:
            output += "_" + hashlib.sha256(key.encode()).hexdigest()[:8]
            query = "SELECT 1 FROM inputs WHERE folded = ? AND file = ?"
            if self._db.execute(query, [_folded(stem), _text(label)]).fetchone():
                label = f"{source.resolve().parent.name}/{label}"
        self._db.execute(
            "INSERT INTO inputs (source, file, output, folded) VALUES (?, ?, ?, ?)",
            [key, _text(label), output, _folded(output)],
        )
        return Entry(source, output, "")

    def _moved_from(self, source: Path, stem: str) -> str | None:
        """The stem of an entry for the same photograph, at a path where it no longer is."""
        query = "SELECT source, output FROM inputs WHERE folded = ?"
        for old, output in self._db.execute(query, [_folded(stem)]).fetchall():
            if not (self.folder / old).exists():
                with suppress(VesselError, OSError):
                    if read_document(self.folder / f"{output}{SUFFIX}").checksum == checksum(
                        source
                    ):
                        return output
        return None

    def forget_absent_failures(self) -> None:
        """A mistyped path would otherwise stay in the table for ever."""
        query = "SELECT source, output FROM inputs WHERE recipe = ''"
        for source, output in self._db.execute(query).fetchall():
            if not any((self.folder / name).exists() for name in (source, f"{output}{SUFFIX}")):
                self._db.execute("DELETE FROM inputs WHERE source = ?", [source])

    def record(self, output: str, row: Mapping[str, Cell], recipe: str | None = None) -> None:
        self._db.execute(
            "UPDATE inputs SET row = ?, doubt = ?, recipe = coalesce(?, recipe) WHERE folded = ?",
            [json.dumps(row), _doubt(row), recipe, _folded(output)],
        )
        self._db.commit()

    def __contains__(self, output: str) -> bool:
        found = self._db.execute("SELECT 1 FROM inputs WHERE folded = ?", [_folded(output)])
        return found.fetchone() is not None

    def commit(self) -> None:
        self._db.commit()

    def entries(self) -> list[Entry]:
        found = self._db.execute("SELECT source, output, recipe FROM inputs ORDER BY file, output")
        return [Entry((self.folder / source).resolve(), *rest) for source, *rest in found]

    def rows(self, doubtful_first: bool = False) -> Iterator[dict[str, Cell]]:
        order = "doubt DESC, file, output" if doubtful_first else "file, output"
        for file, output, row in self._db.execute(
            f"SELECT file, output, row FROM inputs ORDER BY {order}"
        ):
            yield (json.loads(row) if row else _INTERRUPTED) | {"file": file, "output": output}

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM inputs").fetchone()[0]

    def _key(self, source: Path) -> str:
        return _text(relative_path(source, self.folder))


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / FILE_NAME, timeout=60)) as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise VesselError(f"A newer napari-vesselcrf wrote {folder}; please upgrade.")
            connection.execute(_SCHEMA)
            connection.execute(f"PRAGMA user_version = {VERSION}")
            yield Ledger(folder.resolve(), connection)
            connection.commit()
    except (sqlite3.Error, OSError) as error:
        raise VesselError(f"Cannot keep results in {folder}: {error}.") from error


def _text(name: str) -> str:
    """File names need not be valid Unicode, but what we store must be."""
    return name.encode(errors="backslashreplace").decode().replace("\\", "%")


def _folded(name: str) -> str:
    """The same for any two names that some file system would take as one."""
    return normalize("NFC", name).casefold()


def _doubt(row: Mapping[str, Cell]) -> float:
    if row["status"] != "ok":
        return 100
    flags = len(str(row["quality"]).split(";")) if row["quality"] else 0
    doubt = 10 * (row["mark"] == "flagged") - 10 * (row["mark"] == "done") + 2 * flags
    doubt += 3 * (row["disc_x"] is None) + (row["avr"] is None)
    return doubt + abs(float(row["density_field"] or 0) - 0.1) + abs(float(row["avr"] or 0.7) - 0.7)
