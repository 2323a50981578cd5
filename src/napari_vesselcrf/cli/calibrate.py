"""vesselcrf calibrate"""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from napari_vesselcrf.cli.options import Data, Labels, MeasurementTable, Sets, say


def calibrate(
    data: Data,
    out: Annotated[Path, Option(help="The JSON file for the fitted estimators.")],
    labels: Labels = None,
    measurements: MeasurementTable = None,
    sets: Sets = None,
    per_set: Annotated[int, Option(min=1, help="Photographs searched in each set.")] = 4,
) -> None:
    """Fit the lines that turn measurements into feature parameters."""
    from napari_vesselcrf.core.parameters import Parameters
    from napari_vesselcrf.io.files import writing
    from napari_vesselcrf.model.file import load_models
    from napari_vesselcrf.training.calibration import MEASUREMENTS, fit_estimators, regress, search
    from napari_vesselcrf.training.examples import with_vessels
    from napari_vesselcrf.training.lists import list_examples

    examples = list_examples(
        data, labels=labels, measurements=measurements, sets=sets or (), say=say
    )
    optima = search(with_vessels(examples), load_models(), per_set, echo)
    with writing(out) as stream:
        stream.write(fit_estimators(optima).model_dump_json().encode() + b"\n")
    originals = [optimum for optimum in optima if optimum.resampling == 1]
    for title, points in (("With resampled copies", optima), ("Originals only", originals)):
        echo(f"\n{title}: R² (p of the F-test)")
        symbols = (f"{field.title:>16}" for field in Parameters.model_fields.values())
        echo(" " * 18 + "".join(symbols))
        for measurement in MEASUREMENTS:
            fits = [regress(points, name, measurement) for name in Parameters.model_fields]
            cells = (f"{fit.r_squared:.3f} ({fit.p_value:.1g})" if fit else "-" for fit in fits)
            echo(f"{measurement:18}" + "".join(f"{cell:>16}" for cell in cells))
    echo(f"\nWrote {out}")
