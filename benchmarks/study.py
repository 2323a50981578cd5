"""How agree and reopening a folder grow from 10,000 rows to 100,000, and the wait for a photograph.

python benchmarks/study.py [ROWS ...]
xvfb-run -a python benchmarks/study.py FOLDER_OF_HRF_PHOTOGRAPHS
"""

import resource
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from skimage.data import retina

import napari_vesselcrf as vc
from napari_vesselcrf.batch.enrolment import enrol
from napari_vesselcrf.batch.ledger import open_ledger
from napari_vesselcrf.export.columns import READINGS, names
from napari_vesselcrf.export.rows import result_row
from napari_vesselcrf.io.tables import write_sheet
from napari_vesselcrf.study.agreement_files import write_agreement
from napari_vesselcrf.study.comparisons import between_graders
from napari_vesselcrf.study.listing import list_folder


def make_folder(root: Path, count: int, row: dict) -> None:
    """A ledger of ``count`` photographs, and a readings.csv of as many rows, by two graders."""
    rng, figures = np.random.default_rng(0), [k for k, v in row.items() if isinstance(v, float)]
    (root / "in").mkdir()
    inputs = {root / "in" / f"{number}.jpg": f"{number}.jpg" for number in range(count)}
    for path in inputs:
        path.touch()
    with open_ledger(root / "out") as ledger, ledger.changing():
        for entry in enrol(ledger, inputs):
            ledger.record(entry.output, row | {"doubt": rng.random()}, "recipe", entry.output)
            (ledger.folder / f"{entry.output}.vesselcrf").touch()

    def readings():
        for number in range(count // 2):
            truth = np.array([row[name] for name in figures]) * rng.normal(1, 0.08, len(figures))
            for grader, kind in (("A", "first"), ("B", "masked")):
                read = (truth * rng.normal(1, 0.02, len(figures))).tolist()
                whose = {"grader": grader, "reading": kind, "round": 1, "mark": "done"}
                yield (
                    row | dict(zip(figures, read, strict=True)) | whose | {"file": f"{number}.jpg"}
                )

    write_sheet(root / "out" / "readings.csv", names(READINGS), readings())


def cost(task: str, out: Path) -> tuple[float, float]:
    """CPU seconds, and megabytes above the peak after importing."""
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    if task == "agree":
        write_agreement(out / "agreement", between_graders(out))
    else:
        list_folder(out, out)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, (peak - before) / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def real_row() -> dict:
    measures = vc.measure(vc.analyse(retina()))
    return dict(result_row(measures.case, measures))


def alone(function, *arguments):
    """In a process of its own, so that no earlier peak of memory hides this one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def growth(counts: list[int]) -> None:
    row = alone(real_row)
    for count in counts:
        with TemporaryDirectory() as folder:
            alone(make_folder, Path(folder), count, row)
            for task in ("agree", "reopen"):
                seconds, megabytes = alone(cost, task, Path(folder) / "out")
                print(f"{task}, {count} rows: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


def waiting(photographs: Path, each: int = 3) -> None:
    """From Done to the next photograph with its figures, for a grader who takes their time."""
    import napari
    from qtpy.QtWidgets import QApplication
    from skimage.filters import frangi

    from napari_vesselcrf.gui.plugin import show_panel

    def until(condition) -> np.ndarray:
        while not condition():
            QApplication.processEvents()
            time.sleep(0.002)
        return np.array([time.perf_counter(), time.process_time()])

    needed = 2 * each + 1
    if len(paths := sorted(photographs.iterdir())[:needed]) < needed:
        sys.exit(f"The folder must hold at least {needed} photographs.")
    panel = show_panel(napari.Viewer(), tidy=True)
    session, waits = panel.session, {}
    with TemporaryDirectory() as folder:
        for path in paths:
            shutil.copy(path, folder)
        session.open(Path(folder))
        until(lambda: session.case and not session.busy)
        for step in panel.steps[-2:]:
            step.enter()
            for _ in range(each):
                start, home = until(lambda: not session.busy), session.home
                panel.worklist_bar.worklist.mark("done")
                end = until(lambda home=home: session.home != home and session.findings.measures)
                waits.setdefault(step.TITLE, []).append(end - start)
        start = until(lambda: not session.busy)
        frangi(session.case.photograph.pixels[..., 1].astype(np.float32), sigmas=(2, 4, 8))
        yardstick = until(lambda: True) - start
        session.close()
    for name, times in waits.items():
        wait = np.median(times, axis=0)
        wall, cpu = yardstick / wait
        print(f"{name}: {wait[0]:.2f} s, 1/{wall:.0f} frangi; by CPU {wait[1]:.2f} s, 1/{cpu:.0f}")


if __name__ == "__main__":
    if sys.argv[1:] and Path(sys.argv[1]).is_dir():
        waiting(Path(sys.argv[1]))
    else:
        growth([*map(int, sys.argv[1:])] or [10_000, 100_000])
