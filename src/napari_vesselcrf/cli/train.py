"""vesselcrf train"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, echo

from napari_vesselcrf.cli.options import Data, Labels, MeasurementTable, Sets, Threads, say
from napari_vesselcrf.core.errors import VesselError

FEATURES = {
    "paper": (["lines", "gabor"], "morphology"),
    "poster": (["lines", "gabor", "local_contrast"], "enhancement"),
}
STEPS = {"network": 34_000, "disc": 6_000, "fine-tune": 600}


def train(
    data: Data,
    out: Annotated[Path, Option(help="The model file: .json for paper and poster, else .onnx.")],
    kind: Annotated[
        Literal["paper", "poster", "network", "fine-tune", "disc"], Option(help="What to train.")
    ] = "paper",
    labels: Labels = None,
    measurements: MeasurementTable = None,
    sets: Sets = None,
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
    from napari_vesselcrf.core.threads import limit_threads
    from napari_vesselcrf.io.files import writing
    from napari_vesselcrf.model.estimators import read_estimators, shipped_estimators
    from napari_vesselcrf.training.examples import with_vessels
    from napari_vesselcrf.training.linear import train_linear
    from napari_vesselcrf.training.lists import list_examples

    suffix = ".json" if kind in FEATURES else ".onnx"
    if out.suffix.lower() != suffix:
        raise VesselError(f"The file for a {kind} model must end in {suffix}.")
    if threads:
        limit_threads(threads)
    examples = list_examples(
        data, labels=labels, measurements=measurements, sets=sets or (), say=say
    )
    checkpoint = None
    if kind in FEATURES:
        content = train_linear(
            with_vessels(examples),
            name=out.stem,
            estimators=read_estimators(estimators) if estimators else shipped_estimators(),
            unary_features=feature or FEATURES[kind][0],
            pairwise_feature=pairwise or FEATURES[kind][1],
            select=select or kind == "poster",
            log=echo,
        ).to_bytes()
    else:
        if not (find_spec("torch") and find_spec("onnx")):
            raise VesselError("Training a network needs PyTorch; install the 'train' extra.")
        from napari_vesselcrf.model.file import load_model
        from napari_vesselcrf.training.descent import checkpoint_for
        from napari_vesselcrf.training.disc_network import train_disc_network
        from napari_vesselcrf.training.network import train_network

        steps = steps or STEPS[kind]
        checkpoint = checkpoint_for(out, (kind, steps, start, examples))
        if kind == "disc":
            content = train_disc_network(examples, steps, checkpoint, echo)
        else:
            content = train_network(
                with_vessels(examples),
                name=out.stem,
                steps=steps,
                start=load_model(start) if kind == "fine-tune" else None,
                checkpoint=checkpoint,
                log=echo,
            ).to_bytes()
    with writing(out) as stream:
        stream.write(content)
    if checkpoint:
        checkpoint.unlink()
    echo(f"Wrote {out}")
