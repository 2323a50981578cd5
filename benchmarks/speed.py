"""Time every feature through the library, the command line and the panel.

xvfb-run -a python benchmarks/speed.py HRF_PHOTOGRAPH SMALL_PHOTOGRAPH [PART...]

The parts are library, command, panel, train, memory and growth; the default is all.
One frangi is the time of skimage's frangi filter on the HRF photograph, in the same run.
"""

import compileall
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
import psutil
from skimage.filters import frangi

import napari_vesselcrf as vc
from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.case.decisions import open_doubts
from napari_vesselcrf.model.file import load_model, load_models
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.pipeline import working_view
from napari_vesselcrf.review.prompts import prompt_for
from napari_vesselcrf.review.strokes import stroke_corrections

sys.path.append(str(Path(__file__).parents[1] / "tests" / "gui"))
VESSELCRF = [sys.executable, "-m", "napari_vesselcrf"]
COHORT = 30
Report = Callable[..., None]


def seconds(action: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def long_stroke(measures) -> np.ndarray:
    return max(measures.graph.segments, key=lambda segment: segment.length).points[:90:10] + 2


def library(path: Path, scratch: Path, report: Report) -> None:
    case = vc.analyse(path)
    image, fov, vessels, measures = case.photograph.pixels, case.fov, case.vessels, vc.measure(case)
    measured, paper = case.record.measurements, vc.segment(image, model="paper")
    diameter, stroke = measured.disc_diameter, long_stroke(measures)

    def erase():
        return case.corrected(
            stroke_corrections(image, fov, vessels, diameter, stroke, is_vessel=False)
        )

    reclassed = case.edited(class_edits=[ClassEdit(point=stroke[2].tolist(), kind="artery")])
    later = vc.analyse(image[len(image) // 30 :])
    edited, saved = erase(), scratch / "case.vesselcrf"
    for name, action in {
        "open": lambda: vc.read_photograph(path),
        "field and proposals": lambda: propose(image, find_fov(image), load_models()),
        "segment, network": lambda: vc.segment(image),
        "segment, paper": lambda: vc.segment(image, model="paper"),
        "find failures": lambda: vc.find_reflex_failures(image, paper.vessels, diameter),
        "stroke": lambda: erase().vessels,
        "caliper": lambda: vc.measure_calibre(image, *measured.calibre_lines[0]),
        "measure": lambda: vc.measure(case),
        "measure after an edit": lambda: vc.measure(edited, measures),
        "measure after a class": lambda: vc.measure(reclassed, measures),
        "list doubts": lambda: [prompt_for(d, measures.retina) for d in open_doubts(measures)],
        "align": lambda: vc.align(case, later),
        "compare visits": lambda: vc.compare_visits(case, later),
        "save": lambda: vc.write_case(saved, edited),
        "reopen": lambda: vc.read_case(saved),
        "export report": lambda: vc.write_report(scratch / "report.html", measures),
    }.items():
        report(name, seconds(action))
    model = load_model("paper")
    unary = model.unary(*working_view(image, fov, measured, model.working_disc, paper.parameters))
    labels = {}
    for engine in ("builtin", "pydensecrf"):

        def solve(engine=engine):
            labels[engine] = model.crf.solve(unary.score, unary.pairwise_feature, engine) > 0

        taken = seconds(solve, 3)
        report(f"CRF, {engine}", taken, f"{(labels[engine] == labels['builtin']).mean():.2%} equal")


def process(*words: object) -> tuple[float, str]:
    """Seconds, and the peak memory of the largest process."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([*VESSELCRF, *map(str, words)], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(each.memory_info().rss for each in (run, *run.children())))
            time.sleep(0.02)
    assert run.returncode == 0
    return time.perf_counter() - start, f"peak {peak / 1e6:.0f} MB"


def command(path: Path, scratch: Path, report: Report) -> None:
    # As pip does on installing; a checkout may be forbidden to keep its bytecode.
    compileall.compile_dir(Path(vc.__file__).parent, quiet=1)
    report("--help", *process("--help"))
    for model in ("network", "paper"):
        report(
            f"cold segment, {model}",
            *process("segment", path, "--model", model, "--out", scratch / model),
        )
    (scratch / "cohort").mkdir()
    for number in range(COHORT):
        shutil.copy(path, scratch / "cohort" / f"{number}{path.suffix}")
    taken, memory = process("segment", scratch / "cohort", "--out", scratch / "out")
    report(f"batch of {COHORT}, each", taken / COHORT, memory)


def train(path: Path, scratch: Path, report: Report) -> None:
    (scratch / "images").mkdir()
    for number in range(3):
        shutil.copy(path, scratch / "images" / f"{number}{path.suffix}")
        vc.write_mask(scratch / "labels" / f"{number}.png", vc.analyse(path).vessels)
    for kind, name in (("paper", "model.json"), ("fine-tune", "model.onnx")):
        data = (scratch / "images", "--labels", scratch / "labels")
        report(
            f"train on 3, {kind}", *process("train", *data, "--kind", kind, "--out", scratch / name)
        )


def panel(path: Path, scratch: Path, report: Report) -> None:
    import napari
    from driver import Driver
    from qtpy.QtWidgets import QApplication

    user = Driver(napari.Viewer())
    session = user.session

    def timed(name: str, action: Callable[[], object], finished: Callable[[], bool]) -> None:
        """Stalls include napari's own drawing, which is slow without a graphics card."""
        start = time.perf_counter()
        action()
        stall = time.perf_counter() - start
        while not finished():
            time.sleep(0.002)
            stall = max(stall, seconds(QApplication.processEvents, 1))
        if measuring:
            report(name, time.perf_counter() - start, f"longest stall {stall:.2f} s")
        user.settle()

    def idle() -> bool:
        return not session.busy

    for measuring in (False, True):  # noqa: B007 (the first round compiles napari's kernels)
        timed("open", lambda: session.open(path), idle)
        measured = user.record.measurements
        moved = measured.with_disc_line(np.multiply(measured.disc_line, [1, 1.01]).tolist())
        timed(
            "move a line", lambda m=moved: session.commit(session.case.edited(measurements=m)), idle
        )
        timed("segment", lambda: user.press("Segment", wait=False), lambda: not session.jobs.busy)
        timed("review", lambda: user.press("Next doubt (N)", wait=False), idle)
        stroke = long_stroke(session.findings.measures)
        timed(
            "stroke",
            lambda s=stroke: user.panel.steps[3]._tools._stroke(False, s),
            lambda: not session.jobs.busy,
        )
        timed("results", lambda: user.press("5  Results", wait=False), idle)
        timed("save", lambda: session.save(scratch / "case.vesselcrf"), idle)
        timed("reopen", lambda: session.open(scratch / "case.vesselcrf"), idle)
    user.viewer.close()


def memory(path: Path, scratch: Path, report: Report) -> None:
    import napari
    from driver import Driver

    user, sizes, start = Driver(napari.Viewer()), [], time.perf_counter()
    for _ in range(100):
        user.open(path)
        user.press("Segment")
        sizes.append(psutil.Process().memory_info().rss / 1e6)
    early, late = median(sizes[5:25]), median(sizes[-20:])
    report(
        "100 photographs, each",
        (time.perf_counter() - start) / 100,
        f"{early:.0f} MB, then {late:.0f} MB",
    )
    user.viewer.close()


def growth(path: Path, scratch: Path, report: Report) -> None:
    for megapixels in (20, 80):
        large = enlarged(path, megapixels, scratch)
        report(
            f"cold segment, {megapixels} MP", *process("segment", large, "--out", scratch / "out")
        )


def enlarged(path: Path, megapixels: float, folder: Path) -> Path:
    image = cv2.imread(str(path))
    factor = (megapixels * 1e6 / image[..., 0].size) ** 0.5
    cv2.imwrite(str(folder / f"{megapixels}_MP.jpg"), cv2.resize(image, None, fx=factor, fy=factor))
    return folder / f"{megapixels}_MP.jpg"


def main(hrf: Path, small: Path, chosen: list[str]) -> None:
    green = vc.read_photograph(hrf)[..., 1].astype(np.float32)
    yardstick = seconds(lambda: frangi(green, sigmas=(2, 4, 8)), 3)
    print(f"One frangi: {yardstick:.2f} s on {os.cpu_count()} cores")

    def report(name: str, taken: float, note: str = "") -> None:
        print(
            f"  {name:26}{taken:8.3f} s   1/{yardstick / taken:<6.1f} frangi   {note}", flush=True
        )

    with TemporaryDirectory() as folder:
        every_size = [small, hrf, enlarged(hrf, 24, Path(folder))]
        parts = dict.fromkeys((library, command, panel), every_size)
        for part, paths in (parts | {train: [small], memory: [hrf], growth: [hrf]}).items():
            for path in paths if part.__name__ in chosen or not chosen else ():
                print(f"{part.__name__}: {path.name}")
                with (
                    TemporaryDirectory() as scratch,
                    patch("platformdirs.user_data_path", return_value=Path(scratch)),
                ):
                    part(path, Path(scratch), report)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
