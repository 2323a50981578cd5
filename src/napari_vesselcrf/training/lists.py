"""List labelled photographs from a table, or pair them with their masks in folders."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.file_tables import Say, read_file_table, rows_for_files, say_nothing
from napari_vesselcrf.io.files import real_path
from napari_vesselcrf.io.names import legible, listing, spelling
from napari_vesselcrf.io.recognition import passed_over_sentences, reason_to_pass_over
from napari_vesselcrf.io.tables import Row, number
from napari_vesselcrf.training.examples import Example

_COLUMN_TYPES = get_type_hints(Example)
_COLUMNS = [name for name in _COLUMN_TYPES if name != "image"]


def list_examples(
    source: Path,
    *further: Path,
    labels: Path | None = None,
    measurements: Path | None = None,
    split: str = "train",
    sets: Sequence[str] = (),
    say: Say = say_nothing,
) -> list[Example]:
    """List the labelled photographs of one split.

    Parameters
    ----------
    source : Path
        A CSV list whose columns are fields of `Example`, or a folder of photographs.
    *further : Path
        More lists, in the same folder as the first.
    labels : Path, optional
        For a folder, the folder of its vessel masks.
    measurements : Path, optional
        A table whose cells are added to the rows that it names.
    split : str
        A blank cell counts as "train". With no such column, every photograph is in every split.
    sets : sequence of str
        The sets to keep; all by default.
    say : callable, optional
        Gets a sentence for each kind of file, column or row that goes unused.

    Raises
    ------
    VesselError
        If no photograph is left, or a mask or a row cannot be matched to its photograph.
    """
    if any(other.parent != source.parent or source.is_dir() for other in further):
        raise VesselError("Give one folder of photographs, or lists that lie in one folder.")
    if source.is_dir():
        rows, folder = _paired_rows(source, labels, say), source
    else:
        tables = (read_file_table(path, "image", _COLUMNS, say) for path in (source, *further))
        rows, folder = [row for table in tables for row in table], source.parent
    if not all(row["image"] for row in rows):
        raise VesselError(f"A row of {source.name} names no image.")
    measured = _add_measurements(rows, folder, measurements, say) if measurements else []
    split = split.lower()
    chosen = _in_split(_in_sets(rows, sets, say), split, say)
    if not chosen:
        raise VesselError(f"{source.name} has no {split} photographs in the chosen sets.")
    names = {row["image"] for row in chosen}
    if measurements and (idle := [name for name in measured if name not in names]):
        say(f"Rows of {measurements.name} outside this split or these sets: {listing(idle)}.")
    return [_example(row | {"split": split}, folder) for row in chosen]


def masks_for(photographs: Sequence[Path], folder: Path) -> list[Path]:
    """For each photograph, the mask in ``folder`` whose name is its stem, perhaps with a suffix.

    Raises
    ------
    VesselError
        If a photograph has no such mask, or several.
    """
    if not folder.is_dir():
        raise VesselError(f"{folder} is not a folder.")
    stems = {spelling(photograph.stem) for photograph in photographs}
    themselves = {photograph.resolve() for photograph in photographs}
    owned = defaultdict(list)
    for mask in _images_in(folder, say_nothing):
        if mask.resolve() not in themselves and not _is_our_class_map(mask):
            owned[_owner(spelling(mask.stem), stems)].append(mask)
    for photograph in photographs:
        if len(masks := owned[spelling(photograph.stem)]) != 1:
            which = f" ({listing([mask.name for mask in masks])})" if masks else ""
            raise VesselError(
                f"{folder} has {len(masks)} masks named after {legible(photograph.name)}{which}; "
                "it needs exactly one."
            )
    return [owned[spelling(photograph.stem)][0] for photograph in photographs]


def _owner(name: str, stems: set[str]) -> str | None:
    """The stem of the photograph that a mask of this name belongs to."""
    starts = [name, *(name[: cut.start()] for cut in re.finditer(r"[\W_]", name))]
    if owners := stems.intersection(starts):
        return max(owners, key=len)
    if drive := re.fullmatch(r"(\d+)_manual\d", name):  # DRIVE: 21_manual1 labels 21_training
        owners = stems & {f"{drive[1]}_training", f"{drive[1]}_test"}
    return owners.pop() if len(owners) == 1 else None


def _is_our_class_map(mask: Path) -> bool:
    stem, ending, _ = mask.name.rpartition("_classes.png")
    return bool(ending) and mask.with_name(f"{stem}_vessels.png").exists()


def _images_in(folder: Path, say: Say) -> list[Path]:
    images, passed_over = [], defaultdict(list)
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
        if reason := "a subfolder" if path.is_dir() else reason_to_pass_over(path):
            passed_over[reason].append(path.name)
        else:
            images.append(path)
    for sentence in passed_over_sentences(passed_over):
        say(sentence)
    return images


def _paired_rows(folder: Path, labels: Path | None, say: Say) -> list[Row]:
    if labels is None or not labels.is_dir():
        raise VesselError("A folder of photographs needs --labels, the folder of their masks.")
    photographs = _images_in(folder, say)
    if labels.samefile(folder):  # as CHASE_DB1 comes: a file named after another is its mask
        stems = {spelling(path.stem) for path in photographs}
        names = {path: spelling(path.stem) for path in photographs}
        photographs = [path for path, name in names.items() if not _owner(name, stems - {name})]
    return [
        {"image": photograph.name, "vessels": str(mask.resolve())}
        for photograph, mask in zip(photographs, masks_for(photographs, labels), strict=True)
    ]


def _add_measurements(rows: list[Row], folder: Path, table: Path, say: Say) -> list[str]:
    """Fill in ``rows``, and return the names of those that the table has."""
    files = [real_path(_path(row["image"], folder)) for row in rows]
    names = {file: row["image"] for file, row in zip(files, rows, strict=True)}
    given = rows_for_files(table, "image", _COLUMNS, names, say)
    for file, row in zip(files, rows, strict=True):
        cells = given.get(file, {})
        row.update({column: cells[column] for column in _COLUMNS if cells.get(column)})
    return [names[file] for file in given]


def _in_sets(rows: list[Row], sets: Sequence[str], say: Say) -> list[Row]:
    if absent := sorted(set(sets) - {row.get("set") for row in rows}):
        say(f"No photograph is in these sets: {listing(absent)}.")
    return [row for row in rows if not sets or row.get("set") in sets]


def _in_split(rows: list[Row], split: str, say: Say) -> list[Row]:
    if not any("split" in row for row in rows):
        return rows
    names_by_split = defaultdict(list)
    for row in rows:
        names_by_split[row.get("split", "").lower()].append(row["image"])
    for other, names in names_by_split.items():
        if not other and split != "train":
            say(f"Rows with a blank split are for training, and are left out: {listing(names)}.")
        elif other not in ("", "train", "test", split):
            say(f"Rows whose split is '{other}' are left out: {listing(names)}.")
    return [row for row in rows if (row.get("split") or "train").lower() == split]


def _example(row: Row, folder: Path) -> Example:
    values = {column: _value(row, column, folder) for column in row if row[column]}
    return Example(**{column: value for column, value in values.items() if value is not None})


def _value(row: Row, column: str, folder: Path) -> Any:
    """A cell, as the type of its field in `Example`."""
    hint, cell = _COLUMN_TYPES[column], row[column]
    types = get_args(hint) or (hint,)
    if Path in types:
        return _path(cell, folder)
    if float in types:
        return number(row, column)
    if str in types:
        return cell
    try:
        return TypeAdapter(hint).validate_python(cell.lower())
    except ValidationError as error:
        cause = error.errors()[0]["msg"].lower()
        raise VesselError(f"'{cell}' in column {column} is not valid: {cause}.") from None


def _path(cell: str, folder: Path) -> Path:
    return folder / cell.replace("\\", "/")
