"""One photograph's files in an output folder: their names, and new ones made ready to go in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from napari_vesselcrf.case.archive import SUFFIX, Archive
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.file import pack
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.threads import together
from napari_vesselcrf.export.by_hand import HAND_COLUMNS, hand_rows
from napari_vesselcrf.export.overlay import classes_png, overlay_jpeg
from napari_vesselcrf.export.pages import write_report
from napari_vesselcrf.export.rows import (
    Row,
    region_rows,
    result_row,
    write_calipers,
    write_segments,
)
from napari_vesselcrf.io.files import partial_file, write_bytes
from napari_vesselcrf.io.images import encoded_mask
from napari_vesselcrf.io.tables import write_sheet

THUMBNAIL_WIDTH = 420
_CLASSES = "{}_classes.png"
_REPORT, _CALIPERS, _BY_HAND = "{}_report.html", "{}_calipers.csv", "{}_by_hand.csv"
_WRITERS: dict[str, Callable[[Path, Measures], None]] = {
    "{}_vessels.png": lambda path, measures: write_bytes(path, encoded_mask(measures.vessels)),
    _CLASSES: lambda path, measures: write_bytes(path, classes_png(measures)),
    "{}_segments.csv": write_segments,
    "thumbnails/{}.jpg": lambda path, m: write_bytes(path, overlay_jpeg(m, THUMBNAIL_WIDTH)),
    _REPORT: write_report,
}


@dataclass(frozen=True)
class Staged:
    """A row and the files that go with it, which are hidden until the folder takes them in."""

    row: Row
    files: dict[str, Path] = field(default_factory=dict)  # by the name that each will have
    case: Path | None = None
    fingerprint: str = ""  # of the case
    checksum: str = ""  # of the photograph
    regions: list[Row] = field(default_factory=list)

    def discard(self) -> None:
        """Delete whatever was not taken in."""
        for path in filter(None, (self.case, *self.files.values())):
            path.unlink(missing_ok=True)


def packed(
    case: Case, folder: Path, previous: Measures | None = None
) -> tuple[Archive, Row, Measures | None]:
    """The case's file for an output folder, its row, and its measures if its mask is up to date."""
    measures = measure(case, previous) if case.arteries and not case.stale else None
    row, summary = result_row(case, measures), measures.summary.values if measures else None
    return pack(case, folder, summary, row=row), row, measures


@dataclass(frozen=True)
class Outputs:
    """The files with one stem."""

    folder: Path
    stem: str

    @property
    def case(self) -> Path:
        """The case file."""
        return self.folder / f"{self.stem}{SUFFIX}"

    @property
    def names(self) -> list[str]:
        """Every file that can be made from the case, relative to the folder."""
        return [pattern.format(self.stem) for pattern in (*_WRITERS, _CALIPERS, _BY_HAND)]

    def are_complete(self, report: bool) -> bool:
        """Whether every file of a measured photograph is there."""
        return all(
            (self.folder / p.format(self.stem)).exists() for p in _WRITERS if report or p != _REPORT
        )

    def stage(
        self, case: Case, *, report: bool = False, previous: Measures | None = None
    ) -> Staged:
        """Measure the case, if its mask is there and up to date, and write everything unseen."""
        archive, row, measures = packed(case, self.folder, previous)
        staged = Staged(
            row,
            {},
            partial_file(self.folder),
            archive.fingerprint,
            case.photograph.checksum,
            region_rows(measures),
        )

        def place(pattern: str) -> Path:
            return staged.files.setdefault(pattern.format(self.stem), partial_file(self.folder))

        report = report or (self.folder / _REPORT.format(self.stem)).exists()
        try:
            write_bytes(staged.case, archive.to_bytes())  # type: ignore[arg-type]
            if measures:
                patterns = [pattern for pattern in _WRITERS if report or pattern != _REPORT]
                _write_all({pattern: place(pattern) for pattern in patterns}, measures)
            if case.record.calipers:
                write_calipers(place(_CALIPERS), case)
            if by_hand := hand_rows(case):
                write_sheet(place(_BY_HAND), HAND_COLUMNS, by_hand)
        except BaseException:
            staged.discard()
            raise
        return staged


def _write_all(paths: dict[str, Path], measures: Measures) -> None:
    def write(*patterns: str) -> None:
        for pattern in patterns:
            _WRITERS[pattern](paths[pattern], measures)

    # The picture of the classes takes as long as all the others.
    together(lambda: write(_CLASSES), lambda: write(*(p for p in paths if p != _CLASSES)))
