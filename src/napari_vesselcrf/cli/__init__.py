"""The ``vesselcrf`` command. Each command imports what it needs, so that --help is quick."""

import gc
import sys

import typer

from napari_vesselcrf.cli.calibrate import calibrate
from napari_vesselcrf.cli.evaluate import evaluate
from napari_vesselcrf.cli.segment import segment
from napari_vesselcrf.cli.train import train
from napari_vesselcrf.cli.view import view
from napari_vesselcrf.core.errors import VesselError

app = typer.Typer(
    help="Retinal vessels in fundus photographs. Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (view, segment, evaluate, calibrate, train):
    app.command()(command)


def main() -> None:
    """Run the command, turning bad input into one line and exit status 1."""
    try:
        app()
    except VesselError as error:
        sys.exit(f"vesselcrf: {error}")
    finally:
        gc.freeze()  # spares a last walk over every object, which delays the exit
