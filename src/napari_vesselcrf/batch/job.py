"""The work on one input, wherever it runs."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from napari_vesselcrf.batch.ledger import Entry
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.case.case import analyse
from napari_vesselcrf.case.file import read_case, read_document
from napari_vesselcrf.case.measures import measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.io.files import checksum, reading
from napari_vesselcrf.io.images import read_mask
from napari_vesselcrf.io.tables import Cell
from napari_vesselcrf.model.file import Model, load_model

KEPT = "Kept as a person left it; this run's settings were not applied."


@dataclass(frozen=True)
class Settings:
    model: str
    model_identity: str
    disc_diameter: float | None = None
    calibre: float | None = None
    microns_per_pixel: float | None = None
    fov: Path | None = None
    engine: Engine = "builtin"


@dataclass(frozen=True)
class Job:
    entry: Entry
    folder: Path
    settings: Settings
    report: bool


@dataclass(frozen=True)
class Outcome:
    row: Mapping[str, Cell] | None  # None when the row from an earlier run still holds
    recipe: str = ""

    @classmethod
    def failure(cls, message: str) -> "Outcome":
        return cls({"status": "failed", "message": message})

    @property
    def failed(self) -> bool:
        return self.row is not None and self.row["status"] == "failed"


def do_job(job: Job) -> Outcome:
    try:
        return _do(job)
    except VesselError as error:
        return Outcome.failure(str(error))
    except Exception as error:  # one photograph must never stop a cohort
        return Outcome.failure(f"Unexpected {error!r}")


def _do(job: Job) -> Outcome:
    source, settings = job.entry.source, job.settings
    outputs = Outputs(job.folder, job.entry.output)
    recipe = _recipe(source, settings)

    def corrected() -> bool:
        return outputs.case.exists() and read_document(outputs.case).record.holds_work

    if not corrected():
        if recipe == job.entry.recipe and all(map(Path.exists, outputs.expected(job.report))):
            return Outcome(None, recipe)
        case = analyse(
            source,
            model=_model(settings.model, settings.model_identity),
            disc_diameter=settings.disc_diameter,
            calibre=settings.calibre,
            microns_per_pixel=settings.microns_per_pixel,
            fov=read_mask(settings.fov) if settings.fov else None,
            engine=settings.engine,
        )
        measures = measure(case)
        if not corrected():  # someone may have saved it meanwhile
            return Outcome(outputs.write(measures, report=job.report), recipe)
    row = outputs.write(measure(read_case(outputs.case, source)), report=job.report, case=False)
    return Outcome({**row, "message": KEPT})


@lru_cache(maxsize=2)
def _model(name: str, identity: str) -> Model:
    return load_model(name)


def _recipe(source: Path, settings: Settings) -> str:
    """Changes whenever the result could."""
    digests = []
    for path in filter(None, (source, settings.fov)):
        with reading(path, "an image"):
            digests.append(checksum(path))
    chosen = vars(settings) | {"model": None, "fov": None}  # their contents count, not their paths
    return hashlib.sha256(repr((digests, chosen, version("napari-vesselcrf"))).encode()).hexdigest()
