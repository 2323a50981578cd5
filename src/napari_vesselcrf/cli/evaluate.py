"""vesselcrf evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from napari_vesselcrf.cli.options import (
    Data,
    Labels,
    MeasurementTable,
    ModelName,
    Sets,
    Threads,
    say,
)


def evaluate(
    data: Data,
    labels: Labels = None,
    masks: Annotated[Path | None, Option(help="Score this folder of masks, not a model.")] = None,
    model: ModelName = "network",
    measurements: MeasurementTable = None,
    sets: Sets = None,
    split: Annotated[str, Option(help="The rows to score.")] = "test",
    automatic: Annotated[bool, Option("--automatic", help="Ignore listed measurements.")] = False,
    crf: Annotated[bool, Option(help="--no-crf scores the unary alone.")] = True,
    out: Annotated[Path | None, Option(help="Also write the rows to this CSV.")] = None,
    threads: Threads = None,
) -> None:
    """Score a model or saved masks against labels, inside the field of view."""
    from napari_vesselcrf.core.metrics import COLUMNS, Scores, average
    from napari_vesselcrf.core.threads import limit_threads
    from napari_vesselcrf.io.names import legible
    from napari_vesselcrf.io.tables import Cell, write_sheet
    from napari_vesselcrf.model.file import load_model
    from napari_vesselcrf.training.evaluation import score_masks, score_model, without_crf
    from napari_vesselcrf.training.examples import with_vessels
    from napari_vesselcrf.training.lists import list_examples

    if threads:
        limit_threads(threads)
    examples = with_vessels(
        list_examples(
            data, labels=labels, measurements=measurements, split=split, sets=sets or (), say=say
        )
    )
    if masks:
        scored = score_masks(examples, masks)
    else:
        loaded = load_model(model)
        scored = score_model(examples, loaded if crf else without_crf(loaded), automatic)
    rows: list[dict[str, Cell]] = []

    def report(group: str, name: str, scores: Scores) -> None:
        values = scores.by_column()
        rows.append({"set": group, "image": name, **values})
        cells = ("-" if value is None else f"{value:.4f}" for value in values.values())
        echo(f"{group:10} {name:20}" + "".join(f"{cell:>8}" for cell in cells))

    echo(
        f"{'set':10} {'image':20}"
        + "".join(f"{column:>8}" for column in COLUMNS[:-1])
        + "  "
        + COLUMNS[-1]
    )
    by_set: dict[str, list[Scores]] = {}
    for example, scores in zip(examples, scored, strict=True):
        by_set.setdefault(example.set, []).append(scores)
        report(example.set, legible(example.image.name), scores)
    for group, members in by_set.items():
        report(group, "mean", average(members))
    if out:
        write_sheet(out, ("set", "image", *COLUMNS), rows)
