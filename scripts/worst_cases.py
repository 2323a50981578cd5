"""Draw the model card's picture of the network's worst test photographs.

python scripts/worst_cases.py DATA/index.csv

Only HRF and CHASE_DB1 are shown, because their licence allows it.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import napari_vesselcrf as vc
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.lists import list_examples

SIDE = 400


def worst_patch(example: Example) -> tuple[float, str, np.ndarray]:
    """The F1, and the square with most errors above its map of errors."""
    image, fov, truth = example.read()
    result = vc.segment(image)
    found, side = result.vessels & fov, round(2.5 * result.measurements.disc_diameter)
    errors = cv2.blur((found != truth).astype(np.float32), (side, side), anchor=(0, 0))
    top, left = np.unravel_index(errors[:-side, :-side].argmax(), errors[:-side, :-side].shape)
    colours = np.dstack([found, truth, truth]).astype(np.uint8) * 255
    squares = (part[top : top + side, left : left + side] for part in (image, colours))
    picture = np.vstack(
        [cv2.resize(s, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for s in squares]
    )
    return f1_score(found, truth & fov), example.image.stem, picture


if __name__ == "__main__":
    columns = []
    for name in ("HRF", "CHASE_DB1"):
        patches = map(worst_patch, list_examples(Path(sys.argv[1]), split="test", sets=[name]))
        for f1, stem, picture in sorted(patches, key=lambda patch: patch[0])[:2]:
            columns.append(
                cv2.putText(picture, f"{stem}: F1 {f1:.3f}", (8, 24), 0, 0.7, (255,) * 3, 2)
            )
    out = Path(__file__).parents[1] / "docs" / "images" / "worst.jpg"
    cv2.imwrite(str(out), np.hstack(columns)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 82])
