"""What `vesselcrf agree` compares with what: graders, folders, corrections or repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_vesselcrf.batch.folder import READINGS_TABLE, TABLE
from napari_vesselcrf.batch.ledger import FILE_NAME, open_ledger
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.rows import is_graded
from napari_vesselcrf.io.file_tables import Say, rows_for_files
from napari_vesselcrf.io.names import legible, listing, person, spelling
from napari_vesselcrf.io.tables import Row
from napari_vesselcrf.study.listing import RESULTS_FOLDER
from napari_vesselcrf.study.sheets import Sheet, read_sheet

_ABOUT_READINGS = ("grader", "round", "reading", "in_results", "edited", "mark")
_EYES = {
    **dict.fromkeys(("right", "r", "re", "od"), "right"),
    **dict.fromkeys(("left", "l", "le", "os"), "left"),
}


@dataclass(frozen=True)
class Comparison:
    """Groups of rows that should agree: two readings of a photograph, or the shots of an eye."""

    title: str
    sides: tuple[str, str]  # a difference is the second less the first
    labels: list[str]  # one for each group
    groups: Array  # the group of each row of ``figures``, rising; a group's rows are in order
    figures: Array  # as a ``Sheet`` has them
    notes: list[str]  # what was left out, and what a reader must know
    are_repeats: bool = False


def between_graders(folder: Path, first: str = "", second: str = "") -> Comparison:
    """Each is a name, or ``name:round``. One name twice compares that grader's first two readings.

    With no names, the folder must have just two graders, or two rounds of one.
    """
    sheet = read_sheet(table_in(folder, READINGS_TABLE), _ABOUT_READINGS)
    readings: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    names: dict[str, str] = {}
    for index, row in enumerate(sheet.rows):
        if is_graded(row) and row["reading"] != "settled":
            readings[person(row["grader"])][row["file"]].append(index)
            names.setdefault(person(row["grader"]), row["grader"])
    if not (first or second):
        first, second = _the_only_two(folder, sheet, readings, names)
    (one, ones), (other, others) = (_read_by(n, sheet, readings, names) for n in (first, second))
    pairs = {}
    for file, indices in ones.items():
        if later := [index for index in others.get(file, ()) if index != indices[0]]:
            pairs[file] = (indices[0], later[0])
    if one == other:
        one, other = f"{one}, earlier", f"{other}, later"
    notes = _unpaired(len(ones.keys() | others.keys()) - len(pairs), "only one of the readings")
    revised = sum(any(sheet.rows[i]["reading"] == "revised" for i in p) for p in pairs.values())
    if revised:
        notes.append(
            f"Pairs in which a reading was revised from another, unmasked: {revised}. "
            "These overstate the agreement; regrade masked for figures to publish."
        )
    return _paired((one, other), sheet, sheet, pairs, notes)


def against_automatic(folder: Path) -> Comparison:
    """The automatic result against a person's: the one in the results, or else the earliest."""
    sheet = read_sheet(table_in(folder, READINGS_TABLE), _ABOUT_READINGS)
    automatic: dict[str, int] = {}
    graded: dict[str, int] = {}
    for index, row in enumerate(sheet.rows):
        if row["reading"] == "automatic":
            automatic[row["file"]] = index
        elif is_graded(row) and (row["in_results"] == "yes" or row["file"] not in graded):
            graded[row["file"]] = index
    pairs = {file: (automatic[file], index) for file, index in graded.items() if file in automatic}
    unchanged = sum(sheet.rows[index]["edited"] != "yes" for _, index in pairs.values())
    notes = [
        *_unpaired(len(automatic) - len(pairs), "not been checked by a person"),
        *_unpaired(len(graded) - len(pairs), "no automatic result on record"),
        *[f"Passed with no change, and included: {unchanged}."] * bool(unchanged),
    ]
    return _paired(("automatic", "corrected"), sheet, sheet, pairs, notes)


def between_folders(first: Path, second: Path) -> Comparison:
    """The results of two output folders, paired by their ``file`` column."""
    tables = [table_in(folder, TABLE) for folder in (first, second)]
    if tables[0].samefile(tables[1]):
        raise VesselError("Those are the same folder.")
    one, other = map(read_sheet, tables)
    places = {row["file"]: index for index, row in enumerate(other.rows)}
    pairs = {
        row["file"]: (index, places[row["file"]])
        for index, row in enumerate(one.rows)
        if row["file"] in places
    }
    notes = _unpaired(len(one.rows) + len(other.rows) - 2 * len(pairs), "a row in one folder only")
    names = [legible(folder.resolve().name) for folder in (first, second)]
    sides = (names[0], names[1]) if names[0] != names[1] else (f"first {names[0]}", "second")
    return _paired(sides, one, other, pairs, notes)


def among_repeats(folder: Path, table: Path, say: Say) -> Comparison:
    """Photographs that ``table`` gives one subject and eye. It may leave the eye to be measured."""
    results = table_in(folder, TABLE)
    sheet = read_sheet(results, ["eye"])
    places = {row["file"]: index for index, row in enumerate(sheet.rows)}
    sources = _sources(results.parent)
    labels = {sources.get(label, Path(label)): label for label in places}
    shots, unknown = defaultdict(list), 0
    for file, cells in rows_for_files(table, "file", ["subject", "eye"], labels, say).items():
        if "subject" not in cells:
            raise VesselError(f"{table.name} needs a column named 'subject'.")
        index = places[labels[file]]
        eye = eye_named(cells.get("eye", ""), table) or sheet.rows[index]["eye"]
        if cells["subject"] and eye:
            shots[spelling(cells["subject"]), eye].append((index, cells["subject"]))
        else:
            unknown += 1
    eyes = {
        f"{found[0][1]}, {eye} eye": [index for index, _ in found]
        for (_, eye), found in shots.items()
        if len(found) > 1
    }
    if not eyes:
        raise VesselError(f"{table.name} gives no subject two photographs of one eye.")
    chosen = [index for indices in eyes.values() for index in indices]
    rows = [sheet.rows[index] for index in chosen]
    unmeasured = sum(row["status"] != "ok" for row in rows)
    notes = [
        *_unpaired(len(sheet.rows) - len(chosen) - unknown, "no repeat"),
        *_unpaired(unknown, "no known subject or eye"),
        *_unpaired(unmeasured, "no measures"),
        *_on_versions(rows),
    ]
    groups = np.repeat(np.arange(len(eyes)), [len(indices) for indices in eyes.values()])
    sides, figures = ("first shot", "second shot"), sheet.figures[chosen]
    return Comparison("repeat photographs", sides, [*eyes], groups, figures, notes, True)


def table_in(folder: Path, name: str) -> Path:
    """One of the tables of an output folder, or of the one in a folder of photographs."""
    for place in (folder, folder / RESULTS_FOLDER):
        if (place / name).is_file():
            return place / name
    raise VesselError(f"There is no {name} in {folder}; vesselcrf segment writes it.")


def _sources(folder: Path) -> dict[str, Path]:
    """Each label's photograph, so that a table may give paths. A table sent alone has none."""
    if not (folder / FILE_NAME).exists():
        return {}
    with open_ledger(folder) as ledger:
        return {entry.label: entry.source for entry in ledger.entries()}


def _the_only_two(
    folder: Path, sheet: Sheet, readings: dict[str, dict[str, list[int]]], names: dict[str, str]
) -> tuple[str, str]:
    has_reread = [key for key, files in readings.items() if max(map(len, files.values())) > 1]
    if len(names) == 2 and not has_reread:
        firsts = Counter(person(row["grader"]) for row in sheet.rows if row["reading"] == "first")
        one, other = sorted(names, key=lambda key: (-firsts[key], key))
        return names[one], names[other]
    if len(names) == 1 and has_reread:
        return names[has_reread[0]], names[has_reread[0]]
    raise VesselError(
        f"Say what to compare in {folder}: --graders with two names ({_known(names)}), "
        "--automatic, --repeats with a table, or a second folder."
    )


def _known(names: dict[str, str]) -> str:
    return f"it has {listing([repr(name) for name in names.values()]) or 'no graders'}"


def _read_by(
    choice: str, sheet: Sheet, readings: dict[str, dict[str, list[int]]], names: dict[str, str]
) -> tuple[str, dict[str, list[int]]]:
    """A title, and for each file the rows of the readings that ``choice`` means, earliest first."""
    name, _, number = choice.rpartition(":")
    if person(choice) in names or not number.isdecimal():
        name, number = choice, ""
    if person(name) not in names:
        raise VesselError(f"The folder has no reading by {name!r}; {_known(names)}.")
    title = (names[person(name)] or "unnamed") + f", round {number}" * bool(number)
    chosen = {
        file: kept
        for file, indices in readings[person(name)].items()
        if (kept := [i for i in indices if number in ("", sheet.rows[i]["round"])])
    }
    return title, chosen


def _paired(
    sides: tuple[str, str],
    one: Sheet,
    other: Sheet,
    pairs: dict[str, tuple[int, int]],
    notes: list[str],
) -> Comparison:
    if not pairs:
        raise VesselError(f"No photograph has a result for both {sides[0]} and {sides[1]}.")
    first, second = np.array([*pairs.values()]).T
    rows = [(one.rows[a], other.rows[b]) for a, b in pairs.values()]
    figures = np.stack([one.figures[first], other.figures[second]], axis=1)
    return Comparison(
        f"{sides[0]} against {sides[1]}",
        sides,
        [*pairs],
        np.repeat(np.arange(len(pairs)), 2),
        figures.reshape(2 * len(pairs), -1),
        [*notes, *_on_statuses(sides, rows), *_on_versions([row for two in rows for row in two])],
    )


def _unpaired(count: int, what: str) -> list[str]:
    return [f"Photographs left out because they have {what}: {count}."] * bool(count)


def _on_statuses(sides: tuple[str, str], rows: Sequence[tuple[Row, Row]]) -> Iterator[str]:
    counts = Counter((a["status"], b["status"]) for a, b in rows)
    for (first, second), count in sorted(counts.items()):
        if first != second:
            yield f"Left out as {first} for {sides[0]} but {second} for {sides[1]}: {count}."
        elif first != "ok":
            yield f"Left out as {first} for both: {count}."


def _on_versions(rows: Sequence[Row]) -> Iterator[str]:
    versions = sorted({row["software"] or "0.1" for row in rows if row["status"] == "ok"})
    if len(versions) > 1:
        yield f"The figures come from versions {' and '.join(versions)}, whose measures may differ."


def eye_named(cell: str, table: Path) -> str:
    """Left or right, however a table spells it; empty for a blank cell."""
    word = cell.casefold().replace(".", "").removesuffix(" eye")
    if word and word not in _EYES:
        raise VesselError(f"'{cell}' in {table.name} is not an eye; write left or right, OS or OD.")
    return _EYES.get(word, "")
