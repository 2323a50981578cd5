"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

Data = Annotated[Path, Argument(help="A CSV list of labelled photographs, or a folder of them.")]
Labels = Annotated[Path | None, Option(help="For a folder: the folder of their vessel masks.")]
Sets = Annotated[list[str] | None, Option("--set", help="Use only this set; may be repeated.")]
MeasurementTable = Annotated[
    Path | None, Option("--measurements", help="A CSV of further columns for the listed images.")
]
ModelName = Annotated[str, Option("--model", help="network, paper, or a model file.")]
Threads = Annotated[int | None, Option(min=1, help="Cores to use; all by default.")]


def say(sentence: str) -> None:
    """Tell the user of something that does not stop the command."""
    echo(sentence, err=True)
