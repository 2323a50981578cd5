"""vesselcrf train"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, echo

from napari_vesselcrf.cli.options import Labels, MeasurementTable, Sets, Threads, say
from napari_vesselcrf.core.errors import VesselError

Kind = Literal[
    "paper", "poster", "network", "fine-tune", "threshold", "classes", "disc", "gradability"
]
FEATURES = {
    "paper": (["lines", "gabor"], "morphology"),
    "poster": (["lines", "gabor", "local_contrast"], "enhancement"),
}


def train(
    data: Annotated[list[Path], Argument(help="CSV lists of photographs, or a folder of them.")],
    out: Annotated[Path, Option(help="The model file: .onnx for a network, else .json.")],
    kind: Annotated[Kind, Option(help="What to train.")] = "paper",
    labels: Labels = None,
    measurements: MeasurementTable = None,
    sets: Sets = None,
    share: Annotated[
        list[str] | None, Option(help="SET=WEIGHT: use this set, with this total weight.")
    ] = None,
    feature: Annotated[list[str] | None, Option(help="A unary feature; may be repeated.")] = None,
    pairwise: Annotated[str | None, Option(help="The pairwise feature.")] = None,
    select: Annotated[
        bool, Option("--select", help="Select features (poster always does).")
    ] = False,
    estimators: Annotated[Path | None, Option(help="A file from vesselcrf calibrate.")] = None,
    start: Annotated[str, Option(help="The network that fine-tuning starts from.")] = "network",
    steps: Annotated[int | None, Option(min=2, help="Training steps for a network.")] = None,
    threads: Threads = None,
) -> None:
    """Train a model on the train rows of labelled photographs."""
    from dataclasses import replace

    from napari_vesselcrf.core.threads import limit_threads
    from napari_vesselcrf.io.files import write_bytes
    from napari_vesselcrf.model.estimators import read_estimators
    from napari_vesselcrf.model.file import load_models
    from napari_vesselcrf.training.examples import with_vessels
    from napari_vesselcrf.training.lists import list_examples
    from napari_vesselcrf.training.shares import parse_shares, with_shares

    suffix = ".json" if kind in (*FEATURES, "gradability") else ".onnx"
    if out.suffix.lower() != suffix:
        raise VesselError(f"The file for a {kind} model must end in {suffix}.")
    if threads:
        limit_threads(threads)
    shares = parse_shares(share or ())
    chosen = [*(sets or ()), *shares]
    listed = list_examples(*data, labels=labels, measurements=measurements, sets=chosen, say=say)
    examples, models = with_shares(listed, shares), load_models(start)
    if kind in FEATURES:
        from napari_vesselcrf.training.linear import train_linear

        model = train_linear(
            with_vessels(examples),
            replace(models, estimators=read_estimators(estimators)) if estimators else models,
            name=out.stem,
            unary_features=feature or FEATURES[kind][0],
            pairwise_feature=pairwise or FEATURES[kind][1],
            select=select or kind == "poster",
            log=echo,
        )
        write_bytes(out, model.to_bytes())
    elif kind == "gradability":
        from napari_vesselcrf.training.grading import train_grader

        write_bytes(out, train_grader(examples, models, name=out.stem, log=echo).to_bytes())
    else:
        if not (find_spec("torch") and find_spec("onnx")):
            raise VesselError("Training a network needs PyTorch; install the 'train' extra.")
        from napari_vesselcrf.training.networks.kinds import train_network

        train_network(kind, examples, out, models, steps=steps, log=echo)
    echo(f"Wrote {out}")
