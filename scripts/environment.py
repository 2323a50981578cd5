"""Make the checkout's own virtual environment, with the system libraries that Qt needs."""

import os
import shutil
import subprocess
import sys
import venv
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
QT_PACKAGES = (
    *("libgl1", "libgl1-mesa-dri", "libegl1", "libdbus-1-3", "libfontconfig1", "libglib2.0-0"),
    *("libxkbcommon-x11-0", "libxcb-cursor0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
    "fonts-dejavu-core",
)


def run(*command: object, **environment: str) -> None:
    words = list(map(str, command))
    if code := subprocess.run(words, cwd=ROOT, env=os.environ | environment).returncode:
        sys.exit(code)


def install_system_packages(*packages: str) -> None:
    """On Debian and Ubuntu; macOS and Windows need none."""
    if not shutil.which("apt-get"):
        return
    plan = subprocess.run(
        ["apt-get", "install", "--simulate", "--no-upgrade", "--no-install-recommends", *packages],
        capture_output=True,
        text=True,
    )
    if plan.returncode or "\nInst " in plan.stdout:
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qqy", "--no-install-recommends", *packages)


def python_with(*requirements: str) -> Path:
    """The interpreter of .venv, with the checkout and ``requirements`` installed."""
    python = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    wanted = repr(requirements) + (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    receipt = ROOT / ".venv" / f"installed-{zlib.crc32(wanted.encode()):08x}"
    if not receipt.exists():
        print("Installing into .venv; the first time takes a few minutes.", flush=True)
        run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)
        receipt.touch()
    return python
