"""Install everything, then open napari with the panel and the sample (or the path given)."""

import sys
from pathlib import Path

from environment import QT_PACKAGES, install_system_packages, python_with, run

install_system_packages(*QT_PACKAGES)
opened = [Path(word).resolve() for word in sys.argv[1:]] or ["--sample"]
run(python_with("--editable", ".[all]"), "-m", "napari_vesselcrf", "view", *opened)
