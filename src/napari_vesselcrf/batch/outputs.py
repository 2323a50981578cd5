"""One photograph's files in an output folder: their names, and new ones made ready to go in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from napari_vesselcrf.case.archive import SUFFIX
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.file import pack
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.export.overlay import classes_png, mask_png, overlay_jpeg
from napari_vesselcrf.export.pages import write_report
from napari_vesselcrf.export.rows import Row, result_row, write_calipers, write_segments
from napari_vesselcrf.io.files import partial_file, write_bytes

THUMBNAIL_WIDTH = 420
_REPORT, _CALIPERS = "{}_report.html", "{}_calipers.csv"
_WRITERS: dict[str, Callable[[Path, Measures], None]] = {
    "{}_vessels.png": lambda path, measures: write_bytes(path, mask_png(measures)),
    "{}_classes.png": lambda path, measures: write_bytes(path, classes_png(measures)),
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

    def discard(self) -> None:
        """Delete whatever was not taken in."""
        for path in filter(None, (self.case, *self.files.values())):
            path.unlink(missing_ok=True)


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
        return [pattern.format(self.stem) for pattern in (*_WRITERS, _CALIPERS)]

    def are_complete(self, report: bool) -> bool:
        """Whether every file of a measured photograph is there."""
        return all(
            (self.folder / p.format(self.stem)).exists() for p in _WRITERS if report or p != _REPORT
        )

    def stage(
        self, case: Case, *, report: bool = False, previous: Measures | None = None
    ) -> Staged:
        """Measure the case, if its mask is there and up to date, and write everything unseen."""
        measures = measure(case, previous) if case.arteries and not case.stale else None
        archive = pack(case, self.folder, measures.summary.values if measures else None)
        staged = Staged(
            result_row(case, measures),
            {},
            partial_file(self.folder),
            archive.fingerprint,
            case.photograph.checksum,
        )

        def place(pattern: str) -> Path:
            return staged.files.setdefault(pattern.format(self.stem), partial_file(self.folder))

        report = report or (self.folder / _REPORT.format(self.stem)).exists()
        try:
            write_bytes(staged.case, archive.to_bytes())  # type: ignore[arg-type]
            for pattern, write in _WRITERS.items():
                if measures and (report or pattern != _REPORT):
                    write(place(pattern), measures)
            if case.record.calipers:
                write_calipers(place(_CALIPERS), case)
        except BaseException:
            staged.discard()
            raise
        return staged
