"""vesselcrf view"""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from napari_vesselcrf.core.errors import VesselError


def view(
    path: Annotated[Path | None, Argument(help="A photograph, a case or a folder.")] = None,
    sample: Annotated[bool, Option("--sample", help="Open the sample photograph.")] = False,
) -> None:
    """Open napari with the vessel panel."""
    if path and not path.exists():
        raise VesselError(f"There is no file or folder {path}.")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise VesselError("There is no display to open a window on; try vesselcrf segment.")
    from napari_vesselcrf.gui.plugin import run_window

    run_window(path, sample=sample)
