import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_library_imports_neither_napari_nor_qt_nor_torch():
    code = (
        "import sys, napari_vesselcrf as vc; [getattr(vc, name) for name in vc.__all__];"
        "print({'napari', 'qtpy', 'torch'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("module", "line"),
    [
        ("features/gabor.py", "import napari"),
        ("cli/view.py", "import qtpy"),
        ("gui/panel.py", "import torch"),
        ("gui/panel.py", "import PyQt6"),
        ("morphometry/graph.py", "import napari_vesselcrf.case.case"),
        ("in_no_layer.py", "import math"),
    ],
)
def test_a_forbidden_import_fails_the_check(tmp_path, module, line):
    package = shutil.copytree(
        ROOT / "src" / "napari_vesselcrf",
        tmp_path / "napari_vesselcrf",
        ignore=shutil.ignore_patterns("__pycache__", "shipped"),
    )
    with (package / module).open("a") as source:
        source.write(f"\n{line}\n")
    checker = shutil.which("lint-imports", path=Path(sys.executable).parent)
    finished = subprocess.run(
        [checker, "--no-cache", "--config", ROOT / "pyproject.toml"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 1
    assert "1 broken" in finished.stdout
