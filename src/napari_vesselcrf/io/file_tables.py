"""Tables with a row for each photograph. Whatever goes unused in one is named."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import real_path
from napari_vesselcrf.io.names import listing, spelling
from napari_vesselcrf.io.tables import Row, column_name, read_cells

Say = Callable[[str], None]

_NAME_COLUMNS = ("file", "image", "filename", "file_name", "photograph")
_SYNONYMS = {
    r"(scale_)?(um|microns?|micromet(er|re)s?)_per_(px|pixel)": "microns_per_pixel",
    r"(_in)?(?<!_per)_(px|pixels?)$": "",
    "caliber": "calibre",
    "disk": "disc",
}


def say_nothing(sentence: str) -> None:
    """Stand in for a `Say` when nobody listens."""


def read_file_table(
    path: Path, key: str, columns: Collection[str], say: Say, *, keep_others: bool = False
) -> list[Row]:
    """Read the rows of a table about photographs, however its columns are spelled.

    Parameters
    ----------
    path : Path
    key : str
        The column that names each photograph. ``file``, ``image`` and the like stand in for it.
    columns : collection of str
        The other columns that the caller uses.
    say : callable
        Gets a sentence that names the remaining columns, if they hold anything.
    keep_others : bool
        Give the remaining columns too, under their names as they were typed.

    Returns
    -------
    list of dict
        Each row's cells under ``key``, and under those of ``columns`` that the table has.
    """
    keys = (key, *_NAME_COLUMNS)
    header, lines = read_cells(path, keys)
    names = [column_name(cell) for cell in header]
    key_place = names.index(next(name for name in keys if name in names))
    wanted = {_meaning(column): column for column in columns if column != key}
    rows: list[Row] = [{key: line[key_place]} for line in lines]
    others: dict[int, str] = {}
    for place, name in enumerate(names):
        if column := wanted.get(_meaning(name)):
            for row, line in zip(rows, lines, strict=True):
                if line[place] and row.get(column, "") not in ("", line[place]):
                    raise VesselError(
                        f"{path.name} has two columns for {column}, which differ for {row[key]}."
                    )
                row[column] = line[place] or row.get(column, "")
        elif place != key_place and any(line[place] for line in lines):
            others[place] = header[place].strip() if name else ""
    _check_separators(path, [cell for row in rows for cell in list(row.values())[1:]])
    if others:
        titles = [f"'{name}'" if name else f"number {place + 1}" for place, name in others.items()]
        fate = "only copied to the results" if keep_others else "not used"
        say(f"Columns of {path.name} that are {fate}: {listing(titles)}.")
    taken = {key, *columns}
    for place, name in others.items() if keep_others else ():
        if not name or name in taken:
            name = f"{name or 'column'}_{place + 1}"
        taken.add(name)
        for row, line in zip(rows, lines, strict=True):
            row[name] = line[place]
    return rows


def rows_for_files(
    table: Path,
    key: str,
    columns: Sequence[str],
    labels: Mapping[Path, str],
    say: Say,
    *,
    keep_others: bool = False,
) -> dict[Path, Row]:
    """Give photographs their rows of a table of measurements.

    Parameters
    ----------
    table, key, columns, keep_others
        As for `read_file_table`.
    labels : mapping
        The label of each photograph, by its resolved path. A row names a photograph by its label,
        its file name, its stem, or its path from the table.
    say : callable
        Gets a sentence for unused columns, for unused rows, and for photographs with no row.

    Raises
    ------
    VesselError
        If nothing in the table can be used, a name is ambiguous, or a name may be mistyped.
    """
    rows = read_file_table(table, key, columns, say, keep_others=keep_others)
    if rows and len(rows[0]) == 1:
        raise VesselError(f"{table.name} needs at least one of the columns {', '.join(columns)}.")
    files_named = file_finder(labels, table.parent)
    matched: dict[Path, Row] = {}
    unmatched = []
    for row in rows:
        files = files_named(row[key])
        if len(files) > 1 or files & matched.keys():
            raise VesselError(
                f"'{row[key]}' in {table.name} is not unique to one row and one file."
            )
        matched |= dict.fromkeys(files, row)
        if not files and any(row.values()):
            unmatched.append(row[key])
    unlisted = [label for file, label in labels.items() if file not in matched]
    strays = listing([repr(name) if name else "one with no name" for name in unmatched])
    if not matched:
        raise VesselError(
            f"No row of {table.name} names one of the photographs; it has {strays or 'no rows'}."
        )
    if unlisted and (mistyped := next(filter(None, unmatched), None)):
        raise VesselError(
            f"{table.name} has no row for {unlisted[0]}, and its row {mistyped!r} names no "
            "photograph; correct the name, or add an empty row for the photograph."
        )
    if unmatched:
        say(f"Rows of {table.name} that name no photograph are not used: {strays}.")
    if unlisted:
        say(f"{table.name} has no row for {len(unlisted)}: {listing(unlisted)}.")
    return matched


def _check_separators(table: Path, cells: list[str]) -> None:
    if any(re.fullmatch(r"\d+,\d+", cell) for cell in cells):
        for cell in cells:
            if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
                raise VesselError(
                    f"{table.name} has decimal commas, so the point in '{cell}' could separate "
                    "thousands; write it with no separator, or use decimal points throughout."
                )


def _meaning(name: str) -> str:
    for pattern, meaning in _SYNONYMS.items():
        name = re.sub(pattern, meaning, name)
    return name


def file_finder(labels: Mapping[Path, str], folder: Path) -> Callable[[str], set[Path]]:
    """A function that gives the files which a table in ``folder`` may mean by a name."""
    exact, loose = defaultdict(set), defaultdict(set)
    for file, label in labels.items():
        exact[spelling(label)].add(file)
        for path in (Path(label), file):  # a link may be named unlike its target
            # Spreadsheets drop the leading zeros of a name that is all digits.
            for name in (path.name, path.stem, re.sub(r"^0+(?=\d+$)", "", path.stem)):
                loose[spelling(name)].add(file)

    def files_named(name: str) -> set[Path]:
        files = exact.get(spelling(name)) or loose[spelling(name)]
        if files or "\0" in name:  # which no path may hold
            return files
        return labels.keys() & {real_path(folder / name.replace("\\", "/"))}

    return files_named
