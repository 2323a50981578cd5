"""vesselcrf agree"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from napari_vesselcrf.cli.options import say
from napari_vesselcrf.core.errors import VesselError

_PRINTED = ("crae_px", "crve_px", "avr", "avr_temporal")
_LINE: str = (
    "{measure}: {icc_form} {icc:.3f} ({icc_low:.3f} to {icc_high:.3f}), bias {bias:.3g}, "
    "limits {loa_low:.3g} to {loa_high:.3g}, n = {n}"
)


def agree(
    folder: Annotated[Path, Argument(help="An output folder.")],
    second: Annotated[Path | None, Argument(help="Another, to compare it with.")] = None,
    graders: Annotated[
        tuple[str, str] | None, Option(help="Two names; NAME:ROUND chooses a round.")
    ] = None,
    automatic: Annotated[
        bool, Option("--automatic", help="The automatic against the corrected results.")
    ] = False,
    repeats: Annotated[Path | None, Option(help="A CSV with file, subject and eye.")] = None,
    out: Annotated[Path | None, Option(help="A folder; FOLDER/agreement by default.")] = None,
) -> None:
    """Measure the agreement of graders, folders, corrections or repeat photographs."""
    from napari_vesselcrf.batch.inputs import AGREEMENT
    from napari_vesselcrf.study import comparisons
    from napari_vesselcrf.study.agreement_files import PAGE, write_agreement

    if sum(map(bool, (second, graders, automatic, repeats))) > 1:
        raise VesselError("Give only one of a second folder, --graders, --automatic and --repeats.")
    if second:
        comparison = comparisons.between_folders(folder, second)
    elif automatic:
        comparison = comparisons.against_automatic(folder)
    elif repeats:
        comparison = comparisons.among_repeats(folder, repeats, say)
    else:
        comparison = comparisons.between_graders(folder, *graders or ())
    for note in comparison.notes:
        say(note)
    out = out or comparisons.table_in(folder, comparisons.TABLE).with_name(AGREEMENT)
    rows = [agreement.row for agreement in write_agreement(out, comparison)]
    for row in (row for row in rows if row["measure"] in _PRINTED and row["icc"] is not None):
        echo(_LINE.format_map(row))
    if all(row["bias"] is None for row in rows):
        say("There are too few pairs for any figure.")
    echo(f"Compared {comparison.title}; see {out / PAGE}")
