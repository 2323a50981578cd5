"""The ``vesselcrf`` command. Each command imports what it needs, so that --help is quick."""

import gc
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from napari_vesselcrf.core.errors import VesselError

app = typer.Typer(
    help="Retinal vessels in fundus photographs. Research software, not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# A file's command is its function of the same name.
for name in (module.name for module in iter_modules(__path__)):
    if command := getattr(import_module(f"{__name__}.{name}"), name, None):
        app.command()(command)


def main() -> None:
    """Run the command, turning bad input into one line and exit status 1."""
    try:
        app()
    except VesselError as error:
        sys.exit(f"vesselcrf: {error}")
    finally:
        gc.freeze()  # spares a last walk over every object, which delays the exit
