"""The files of an output folder. The command line and the panel both write them here."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from napari_vesselcrf.batch.ledger import Ledger
from napari_vesselcrf.case.file import SUFFIX, write_case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.export.overlay import overlay_jpeg
from napari_vesselcrf.export.pages import write_page, write_report
from napari_vesselcrf.export.rows import RESULT_COLUMNS, result_row, write_calipers, write_segments
from napari_vesselcrf.io.files import write_bytes
from napari_vesselcrf.io.images import write_mask
from napari_vesselcrf.io.tables import Cell, write_table

THUMBNAILS_PER_PAGE = 500


@dataclass(frozen=True)
class Outputs:
    folder: Path
    stem: str

    @property
    def case(self) -> Path:
        return self.folder / f"{self.stem}{SUFFIX}"

    @property
    def thumbnail(self) -> Path:
        return self.folder / "thumbnails" / f"{self.stem}.jpg"

    def named(self, ending: str) -> Path:
        return self.folder / f"{self.stem}_{ending}"

    def expected(self, report: bool) -> list[Path]:
        endings = ["vessels.png", "segments.csv", *["report.html"] * report]
        return [self.case, self.thumbnail, *map(self.named, endings)]

    def write(self, measures: Measures, *, report: bool, case: bool = True) -> Mapping[str, Cell]:
        """Write one photograph's files, and return its row."""
        if case:
            write_case(self.case, measures.case, measures.summary.values)
        write_mask(self.named("vessels.png"), measures.vessels)
        write_segments(self.named("segments.csv"), measures)
        write_bytes(self.thumbnail, overlay_jpeg(measures, 420))
        if measures.case.record.calipers or self.named("calipers.csv").exists():
            write_calipers(self.named("calipers.csv"), measures.case)
        if report or self.named("report.html").exists():
            write_report(self.named("report.html"), measures)
        return result_row(measures)


def write_summaries(ledger: Ledger) -> None:
    """results.csv and the overview pages, from every row in the ledger."""
    total = len(ledger)
    later = range(2, (total - 1) // THUMBNAILS_PER_PAGE + 2)
    pages = ["overview.html", *(f"overview_{number}.html" for number in later)]
    rows = ledger.rows(doubtful_first=True)
    for page in pages:
        shown = list(islice(rows, THUMBNAILS_PER_PAGE))
        write_page(ledger.folder / page, "overview.html", rows=shown, pages=pages, total=total)
    write_table(ledger.folder / "results.csv", RESULT_COLUMNS, ledger.rows())
