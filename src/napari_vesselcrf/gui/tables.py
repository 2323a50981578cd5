"""Keep the tables of output folders in step with what the panel saves."""

from pathlib import Path

from qtpy.QtCore import QObject, QTimer, Signal

from napari_vesselcrf.batch.ledger import open_ledger
from napari_vesselcrf.batch.summaries import write_summaries
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.jobs import Jobs

PROMPT_ROWS = 100  # a larger folder's tables would keep the grader waiting at every photograph
PAUSE_PER_ROW = 50  # milliseconds with no save, after which they are written


class Tables(QObject):
    """Its work goes on the disk's queue, and so after the saves that it follows."""

    failed = Signal(str)

    def __init__(self, disk: Jobs) -> None:
        super().__init__()
        self._disk = disk
        self.outdated: set[Path] = set()  # folders; used on the disk's thread only
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self.write_now)

    def write_soon(self) -> None:
        """Now for a small folder; for a large one, at the next pause."""
        self._disk.submit(lambda _: self._write(PROMPT_ROWS), self._report, key="tables soon")

    def write_now(self) -> None:
        """Whatever the folder's size."""
        self._disk.submit(lambda _: self._write(None), self._report, key="tables now")

    def _write(self, most_rows: int | None) -> tuple[int, str]:
        """Gives the size of the largest folder that is left for later, and any problem."""
        left, problem = 0, ""
        for folder in list(self.outdated):
            try:
                with open_ledger(folder) as ledger:
                    if most_rows is None or len(ledger) <= most_rows:
                        write_summaries(ledger)
                        self.outdated.discard(folder)
                    else:
                        left = max(left, len(ledger))
            except VesselError as error:
                problem = f"The case is saved, and the table will follow at the next save. {error}"
        return left, problem

    def _report(self, outcome: tuple[int, str]) -> None:
        left, problem = outcome
        if left:
            self._pause.start(left * PAUSE_PER_ROW)
        if problem:
            self.failed.emit(problem)
