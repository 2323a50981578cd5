"""vesselcrf segment"""

import gc
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, echo

from napari_vesselcrf.cli.options import ModelName, say

if TYPE_CHECKING:
    from rich.console import Console

    from napari_vesselcrf.batch.job import Outcome


def segment(
    inputs: Annotated[list[Path], Argument(help="Photographs, or folders of them.")],
    out: Annotated[Path, Option(help="The folder for masks, cases and results.csv.")],
    model: ModelName = "network",
    disc_diameter: Annotated[float | None, Option(help="In pixels; proposed if absent.")] = None,
    calibre: Annotated[float | None, Option(help="Of the widest vessel, in pixels.")] = None,
    fov: Annotated[Path | None, Option(help="A field-of-view mask; detected if absent.")] = None,
    microns_per_pixel: Annotated[float | None, Option(help="The scale, if it is known.")] = None,
    measurements: Annotated[
        Path | None,
        Option(help="A CSV of values for each file; its other columns join the results."),
    ] = None,
    report: Annotated[bool, Option("--report", help="Also write a report for each.")] = False,
    engine: Annotated[Literal["builtin", "pydensecrf"], Option(help="CRF inference.")] = "builtin",
    workers: Annotated[int | None, Option(min=1, help="Processes; one for each core.")] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
) -> None:
    """Segment and measure photographs. Run it again to resume."""
    gc.set_threshold(50_000)  # or the collector keeps walking the libraries as they are imported
    from rich.console import Console

    from napari_vesselcrf.anatomy.measurements import check_length
    from napari_vesselcrf.batch.inputs import find_inputs, read_table_rows
    from napari_vesselcrf.batch.job import Settings
    from napari_vesselcrf.batch.run import run_cohort
    from napari_vesselcrf.case.scale import check_scale
    from napari_vesselcrf.io.files import checksum
    from napari_vesselcrf.io.images import read_mask
    from napari_vesselcrf.model.file import SHIPPED_MODELS, load_models
    from napari_vesselcrf.warm_up import warm_up

    for value, name in ((disc_diameter, "disc diameter"), (calibre, "calibre")):
        if value is not None:
            check_length(value, name)
    check_scale(microns_per_pixel)
    if fov:
        read_mask(fov, kind="field")  # a bad mask is refused once, not once for each photograph
    models = load_models(model)
    settings = Settings(
        model=model if model in SHIPPED_MODELS else str(Path(model).resolve()),
        model_identities=tuple(models.identities.values()),
        disc_diameter=disc_diameter,
        calibre=calibre,
        microns_per_pixel=microns_per_pixel,
        fov=fov and fov.resolve(),
        fov_checksum=checksum(fov) if fov else "",
        engine=engine,
    )
    found = find_inputs(inputs, say=say)
    table = read_table_rows(measurements, found, say=say) if measurements else None

    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    warm_up(models.vessels, console.print)
    outcomes = run_cohort(
        found,
        out,
        settings,
        table=table,
        report=report,
        workers=workers,
        scheduler=scheduler,
        say=say,
    )
    counts = _watch(outcomes, found, console)
    told = [f"{counts['ok'] + counts['unchanged']} ok ({counts['unchanged']} unchanged)"]
    told += [f"{counts['ungradable']} ungradable"] * bool(counts["ungradable"])
    echo(f"{', '.join(told)}, {counts['failed']} failed; results in {out}")
    raise Exit(1 if counts["failed"] else 0)


def _watch(
    outcomes: Generator[tuple[Path, "Outcome"], None, None],
    labels: dict[Path, str],
    console: "Console",
) -> Counter[str]:
    """Show the run's progress and any message that must be read, and count how each input ended."""
    from rich.progress import MofNCompleteColumn, Progress

    from napari_vesselcrf.case.scale import DISAGREES

    counts: Counter[str] = Counter()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        Progress(*columns, console=console, disable=not console.is_terminal) as bar,
        closing(outcomes),
    ):
        for source, outcome in bar.track(outcomes, len(labels), description="Segmenting"):
            row = outcome.row or {"status": "unchanged", "message": ""}
            if outcome.earlier_status == "ungradable":
                row = {**row, "status": "ungradable"}
            counts["ok" if row["status"] == "pending" else str(row["status"])] += 1
            if outcome.failed or outcome.kept or DISAGREES in str(row["message"]):
                console.print(f"{labels[source]}: {row['message']}")
    return counts
