"""vesselcrf regrade"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from napari_vesselcrf.cli.options import say


def regrade(
    folder: Annotated[Path, Argument(help="An output folder.")],
    grader: Annotated[str, Option(help="Who will regrade it.")],
    percent: Annotated[float, Option(help="The share of the photographs to draw at random.")] = 100,
    seed: Annotated[int, Option(help="The same seed draws the same photographs.")] = 1,
) -> None:
    """Set up a masked regrading, and print the folder for its grader to open in the panel."""
    from napari_vesselcrf.study.listing import list_regrading, results_of
    from napari_vesselcrf.study.regrading import plan_regrading

    shelf = plan_regrading(results_of(folder), grader, percent, seed)
    marks = list_regrading(shelf).marks
    say(f"Photographs to regrade: {marks.count('')} of {len(marks)}. Open this in the panel:")
    echo(shelf)
