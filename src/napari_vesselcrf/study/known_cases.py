"""Find the cases that output folders already hold for photographs, corrections included."""

from collections.abc import Iterable
from pathlib import Path

from napari_vesselcrf.batch.ledger import FILE_NAME, open_ledger
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.io.files import real_path


def known_cases(folders: Iterable[Path]) -> dict[Path, list[Path]]:
    """By each photograph's resolved path, its case files in those folders that hold results."""
    found: dict[Path, list[Path]] = {}
    for folder in dict.fromkeys(map(real_path, folders)):
        if (folder / FILE_NAME).exists():
            with open_ledger(folder) as ledger:
                for entry in ledger.entries():
                    if (case := Outputs(folder, entry.output).case).exists():
                        found.setdefault(real_path(entry.source), []).append(case)
    return found
