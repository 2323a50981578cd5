"""vesselcrf follow"""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from napari_vesselcrf.cli.options import ModelName, say


def follow(
    table: Annotated[Path, Argument(help="A CSV with file, subject, eye and visit.")],
    out: Annotated[Path, Option(help="The folder for changes.csv and vessel_changes.csv.")],
    photographs: Annotated[
        Path | None, Option(help="Their folder; the table's by default.")
    ] = None,
    results: Annotated[
        list[Path] | None, Option(help="An output folder whose cases to use; may be repeated.")
    ] = None,
    consecutive: Annotated[
        bool, Option("--consecutive", help="Compare with the visit before, not the first.")
    ] = False,
    model: ModelName = "network",
) -> None:
    """Measure how each eye's vessels changed in calibre between visits."""
    from rich.console import Console
    from rich.progress import track

    from napari_vesselcrf.model.file import load_models
    from napari_vesselcrf.study.follow_up import (
        TABLE,
        follow_pairs,
        prepare_folder,
        write_follow_up,
    )
    from napari_vesselcrf.study.listing import results_of
    from napari_vesselcrf.study.visit_table import read_pairings

    folders = [*map(results_of, results or []), out]
    pairings = read_pairings(table, photographs or table.parent, consecutive, say)
    pairs = follow_pairs(pairings, folders, load_models(model))
    prepare_folder(out)
    console = Console(stderr=True)
    followed = list(
        track(pairs, "Comparing", len(pairings), console=console, disable=not console.is_terminal)
    )
    write_follow_up(out, followed)
    for one in followed:
        if one.pairing.first and one.row["status"] != "ok":
            files = (shot.cells["file"] for shot in (one.pairing.first, one.pairing.second))
            say(f"{' and '.join(files)}: {one.row['message']}")
    counts = Counter(one.row["status"] for one in followed)
    told = [f"{counts[s]} {s}" for s in ("ok", "refused", "unpaired", "failed") if counts[s]]
    echo(f"{', '.join(told)}; see {out / TABLE}")
    raise Exit(1 if counts["failed"] else 0)
