"""What an output folder holds: an entry for every input, and a digest of every file we wrote."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from napari_vesselcrf.case.writer import locked
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.rows import PENDING, Row, doubt
from napari_vesselcrf.io.files import followed

FILE_NAME = "ledger.sqlite"
ANY_DIGEST = "*"
# The statements that lead from each version to the next; a new ledger goes through them all.
_UPGRADES = (
    """CREATE TABLE IF NOT EXISTS inputs (
        source TEXT PRIMARY KEY, file TEXT, output TEXT, folded TEXT UNIQUE,
        recipe TEXT DEFAULT '', doubt REAL DEFAULT 0, row TEXT);""",
    f"""ALTER TABLE inputs ADD COLUMN checksum TEXT DEFAULT '';
    ALTER TABLE inputs ADD COLUMN stamp TEXT DEFAULT '';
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

    def entries(self) -> list[Entry]:
        """In the order of ``rows``."""
        return self._select("ORDER BY file, output")

    def entry(self, output: str) -> Entry | None:
        """The one with this stem."""
        return next(iter(self._select("WHERE folded = ?", folded(output))), None)

    def rewrite(self, entries: Iterable[Entry], forgotten: Iterable[Entry] = ()) -> None:
        """Add or change entries, by their stems. Their rows stay, and they may exchange keys."""
        entries = list(entries)
        self._db.executemany(
            "DELETE FROM inputs WHERE folded = ?", [[folded(e.output)] for e in forgotten]
        )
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
            [json.dumps(row), doubt(row), recipe, folded(output)],
        )
        if checksum:
            update = "UPDATE inputs SET checksum = ? WHERE folded = ?"
            self._db.execute(update, [checksum, folded(output)])

    def rows(self, doubtful_first: bool = False) -> Iterator[Row]:
        """One for each entry."""
        order = "doubt DESC, file, output" if doubtful_first else "file, output"
        for file, output, row in self._db.execute(
            f"SELECT file, output, row FROM inputs ORDER BY {order}"
        ):
            yield (json.loads(row) if row else PENDING) | {"file": file, "output": output}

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
