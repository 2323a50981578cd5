"""Time `vesselcrf view` from launch, and the stalls of a new window's first photograph.

xvfb-run -a python benchmarks/launch.py PHOTOGRAPH

Stalls include napari's own drawing, which is slow without a graphics card.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil


def since_launch() -> float:
    return time.time() - psutil.Process().create_time()


def work_the_panel() -> None:
    """Stands in for napari's event loop."""
    import napari
    from qtpy.QtWidgets import QApplication

    from napari_vesselcrf.gui.plugin import show_panel

    print(f"{'window':16}{since_launch():6.2f} s from launch")
    viewer = napari.current_viewer()
    panel = show_panel(viewer)
    session = panel.session

    def timed(name: str, action: Callable[[], object], finished: Callable[[], object]) -> None:
        start, stalls = time.perf_counter(), []
        while not stalls or not finished():
            before = time.perf_counter()
            QApplication.processEvents() if stalls else action()
            stalls.append(time.perf_counter() - before)
            time.sleep(0.002)
        print(f"{name:16}{time.perf_counter() - start:6.2f} s, longest stall {max(stalls):.2f} s")

    def idle() -> bool:
        return not session.busy

    timed("first drawing", QApplication.processEvents, lambda: True)
    timed("proposed lines", lambda: None, lambda: session.case)
    print(f"{'proposed lines':16}{since_launch():6.2f} s from launch")
    timed("settling", lambda: None, idle)
    timed("segment", session.segment, idle)
    for step in panel.steps[3:]:
        timed(step.TITLE, step.enter, idle)
        timed("  drawing it", QApplication.processEvents, idle)
    viewer.close()


if __name__ == "__main__":
    from napari_vesselcrf.cli import main

    sys.argv.insert(1, "view")
    with (
        TemporaryDirectory() as scratch,
        patch("platformdirs.user_data_path", return_value=Path(scratch)),
        patch("napari.run", work_the_panel),
    ):
        main()
