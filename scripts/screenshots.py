"""Do a grader's job on the sample photograph, and save the pictures that the docs show.

xvfb-run -a python scripts/screenshots.py [FOLDER [PHOTOGRAPH]]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import napari
from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "gui"))


def main(out: Path, photograph: Path | None = None) -> None:
    from driver import Driver

    user = Driver(napari.Viewer(title="Retinal vessels"))

    def save(name: str) -> None:
        user.settle()
        pixels = user.viewer.screenshot(canvas_only=False, flash=False)
        Image.fromarray(pixels[..., :3]).save(out / f"{name}.jpg", quality=86)

    out.mkdir(parents=True, exist_ok=True)
    user.open(photograph) if photograph else user.press("Sample")
    user.press("Move lines")
    save("measure")
    user.press("Segment")
    save("segment")
    user.choose_model("paper")  # its masks have more reflex failures to show
    user.press("Segment")
    user.press("Next failure (N)")
    save("review")
    user.choose_model("network")
    user.press("Segment")
    user.press("5  Results")
    user.press("Whole view")
    save("results")
    user.viewer.close()


if __name__ == "__main__":
    with (
        TemporaryDirectory() as data,
        patch("platformdirs.user_data_path", return_value=Path(data)),
    ):
        main(*[Path(word) for word in sys.argv[1:]] or [ROOT / "docs" / "images"])
