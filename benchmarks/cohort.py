"""Run mixed inputs undisturbed, then again with two kills, and compare the outputs.

python benchmarks/cohort.py [COUNT]
"""

import filecmp
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from skimage.data import retina

from napari_vesselcrf.io.tables import read_cells


def make_inputs(folder: Path, count: int) -> None:
    """Small crops around the disc, so that the run tests the bookkeeping and not the patience."""
    rng, fundus = np.random.default_rng(0), Image.fromarray(retina()).resize((706, 706))
    for number in range(count):
        path = (
            folder
            / f"site {number % 3}"
            / f"é {number // 3}{rng.choice(['.JPG', '.png', '.tif', '.bmp'])}"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        left, top = rng.integers((20, 190), (50, 220)).tolist()
        fundus.crop((left, top, left + 220, top + 220)).save(path)
        if number % 20 == 7:
            path.write_bytes(path.read_bytes()[: rng.integers(2) * 900])


def main(root: Path, count: int) -> None:
    make_inputs(root / "in", count)

    def start(out: str) -> subprocess.Popen:
        words = [
            sys.executable,
            "-m",
            "napari_vesselcrf",
            "segment",
            root / "in",
            "--out",
            root / out,
        ]
        return subprocess.Popen(words, stderr=subprocess.DEVNULL)

    start("calm").wait()
    for share in (0.3, 0.6):
        with start("killed") as run:
            while len(list((root / "killed").glob("*_vessels.png"))) < share * count:
                time.sleep(0.5)
            run.kill()
    start("killed").wait()
    header, rows = read_cells(root / "killed" / "results.csv", ["file"])
    files = {row[header.index("file")] for row in rows}
    names = [
        p.relative_to(root / "calm") for p in (root / "calm").rglob("*.*") if p.suffix != ".sqlite"
    ]
    same, different, missing = filecmp.cmpfiles(
        root / "calm", root / "killed", names, shallow=False
    )
    print(f"{count} inputs, {len(rows)} rows, {len(files)} distinct")
    print(f"{len(same)} files identical, {len(different)} different, {len(missing)} missing")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 1000)
