"""Do a grader's job on the sample photograph, and save the pictures that the docs show.

xvfb-run -a python scripts/screenshots.py [FOLDER [PHOTOGRAPH]]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import napari
import numpy as np
from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QTableView

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "gui"))


def main(out: Path, photograph: Path | None = None) -> None:
    from driver import Driver

    user = Driver(napari.Viewer(title="Retinal vessels"))

    def save(name: str) -> None:
        QTest.qWait(200)  # lines are redrawn once the zoom has come to rest
        user.settle()
        pixels = user.viewer.screenshot(canvas_only=False, flash=False)
        Image.fromarray(pixels[..., :3]).save(out / f"{name}.jpg", quality=86)

    out.mkdir(parents=True, exist_ok=True)
    user.open(photograph) if photograph else user.press("Sample")
    save("measure")
    user.press("Segment")
    save("segment")
    user.choose_model("paper")  # the network leaves nothing in doubt on the sample
    user.press("Segment")
    user.press("Next doubt (N)")
    save("review")
    user.choose_model("network")
    user.press("Segment")
    user.press("5  Results")
    user.press("Whole view")
    save("results")
    user.tab("Vessels").findChild(QTableView).selectRow(1)
    user.press("Move sites")
    save("sites")

    measured = user.record.measurements
    across = np.outer([-0.5, 0.5], [0, measured.disc_diameter])
    user.tab("By hand")
    user.key(Qt.Key.Key_V)
    user.press("Disc")
    user.drag(*measured.disc_centre + across)
    user.press("Cup")
    user.drag(*measured.disc_centre + 0.36 * across + 0.2 * across[1])
    user.press("Measure a vessel")
    ends = np.array(measured.calibre_lines[-1])
    user.drag(*2 * ends - ends.mean(axis=0))
    user.press("Adjust")
    save("by-hand")
    user.viewer.close()


if __name__ == "__main__":
    with (
        TemporaryDirectory() as data,
        patch("platformdirs.user_data_path", return_value=Path(data)),
    ):
        main(*[Path(word) for word in sys.argv[1:]] or [ROOT / "docs" / "images"])
