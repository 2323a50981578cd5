"""Check that the product installs from wheels alone, on every system and Python that it claims.

--lowest instead runs the tests with each direct dependency at its lower bound.
"""

import os
import re
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from environment import ROOT, python_with, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PYTHONS = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
SYSTEMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "Linux": "x86_64-manylinux_2_28",
    "Apple Silicon": "aarch64-apple-darwin",
    "Intel Mac": "x86_64-apple-darwin",
}
OLDEST_MACOS = "14.0"
UNCLAIMED = {("Intel Mac", "3.14")}  # onnxruntime has no wheel for it
SHOWN = ("numba", "numpy", "onnxruntime", "opencv-python-headless", "pyqt6")
uv = [python_with("uv"), "-m", "uv"]


def resolved(system: str, python: str, *options: str) -> dict[str, str]:
    target = ["--python-platform", SYSTEMS[system], "--python-version", python, "--extra", "all"]
    words = [*uv, "pip", "compile", "pyproject.toml", "--quiet", *target, *options]
    answer = subprocess.run(
        words,
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        capture_output=True,
        text=True,
    )
    if answer.returncode:
        sys.exit(f"{system}, Python {python}: {answer.stderr}")
    return dict(re.findall(r"^([\w.-]+)==(\S+)", answer.stdout, re.MULTILINE))


def check_wheels() -> None:
    """An installer takes the newest version even if it has no wheel, so that one must have."""
    for system, python in product(SYSTEMS, PYTHONS):
        if (system, python) not in UNCLAIMED:
            newest, wheels = resolved(system, python), resolved(system, python, "--no-build")
            if built := [name for name in newest if wheels.get(name) != newest[name]]:
                sys.exit(f"{system}, Python {python} would have to compile {', '.join(built)}.")
            print(system, python, *(f"{name} {wheels[name]}" for name in SHOWN), sep=", ")


def test_lowest() -> None:
    with TemporaryDirectory() as folder:
        python, bounds = Path(folder) / "bin" / "python", Path(folder) / "lowest.txt"
        run(*uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder)
        lower = (re.fullmatch(r"([\w-]+)>=(\S+)", line) for line in PROJECT["dependencies"])
        bounds.write_text("\n".join(f"{match[1]}=={match[2]}" for match in lower if match))
        run(*uv, "pip", "install", "--quiet", "--python", python, "-c", bounds, ".[test]")
        pytest = (python, "-m", "pytest", "--numprocesses", 2, "--dist", "loadfile")
        run("xvfb-run", "-a", "-s", "-screen 0 1600x1000x24", *pytest, OMP_NUM_THREADS="1")


test_lowest() if "--lowest" in sys.argv else check_wheels()
