"""The work on one input, wherever it runs. It changes nothing that the folder shows."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Self

from napari_vesselcrf.batch.ledger import Entry
from napari_vesselcrf.batch.outputs import Outputs, Staged
from napari_vesselcrf.case.analysis import analyse
from napari_vesselcrf.case.file import unpack
from napari_vesselcrf.case.writer import stored
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.export.rows import Row, failed_row
from napari_vesselcrf.io.files import checksum, reading
from napari_vesselcrf.io.images import read_mask
from napari_vesselcrf.model.file import load_models
from napari_vesselcrf.model.roles import Models

KEPT = "Kept as a person left it; this run's settings were not applied."


@dataclass(frozen=True)
class Settings:
    """Files are given by path, for the workers to read, and by digest, to tell when they change."""

    model: str
    model_identities: tuple[str, ...]
    disc_diameter: float | None = None
    calibre: float | None = None
    microns_per_pixel: float | None = None
    fov: Path | None = None
    fov_checksum: str = ""
    engine: Engine = "builtin"


@dataclass(frozen=True)
class Job:
    """One input of a run."""

    entry: Entry
    folder: Path
    settings: Settings
    report: bool


@dataclass(frozen=True)
class Outcome:
    """``staged`` is None when the row and the files of an earlier run still hold."""

    staged: Staged | None
    recipe: str = ""
    kept: bool = False  # whether it comes from a case that a person worked on
    earlier_status: str = ""  # of the row that still holds

    @classmethod
    def failure(cls, message: str) -> Self:
        """An outcome with only a row."""
        return cls(Staged(failed_row(message)))

    @property
    def row(self) -> Row | None:
        """The new row, if there is one."""
        return self.staged.row if self.staged else None

    @property
    def failed(self) -> bool:
        """Whether it should fail the run."""
        return self.row is not None and self.row["status"] == "failed"


def do_job(job: Job) -> Outcome:
    """Stage the input's results, or say why there are none."""
    try:
        return _do(job)
    except VesselError as error:
        return Outcome.failure(str(error))
    except Exception as error:  # one photograph must never stop a cohort
        return Outcome.failure(f"Unexpected {error!r}")


def _do(job: Job) -> Outcome:
    entry, settings = job.entry, job.settings
    outputs = Outputs(job.folder, entry.output)
    present = stored(outputs.case)
    if present and present.document.record.holds_work:
        staged = outputs.stage(unpack(present, outputs.case, entry.source), report=job.report)
        row = {**staged.row, "message": f"{KEPT} {staged.row['message']}".strip()}
        return Outcome(replace(staged, row=row, fingerprint=present.fingerprint), kept=True)
    if present and entry.recipe and outputs.are_complete(job.report):
        with reading(entry.source, "an image"):
            if entry.recipe == _recipe(checksum(entry.source), present.fingerprint, settings):
                return Outcome(None, earlier_status=str(present.document.cells.get("status")))
    case = analyse(
        entry.source,
        model=_models(settings.model, settings.model_identities),
        disc_diameter=settings.disc_diameter,
        calibre=settings.calibre,
        microns_per_pixel=settings.microns_per_pixel,
        fov=_field(settings.fov, settings.fov_checksum) if settings.fov else None,
        engine=settings.engine,
    )
    staged = outputs.stage(case, report=job.report)
    return Outcome(staged, _recipe(staged.checksum, staged.fingerprint, settings))


@lru_cache(maxsize=2)
def _models(name: str, identities: tuple[str, ...]) -> Models:
    models = load_models(name)
    if tuple(models.identities.values()) != identities:
        raise VesselError("The models here are not those that the run began with.")
    return models


@lru_cache(maxsize=1)
def _field(path: Path, digest: str) -> Mask:
    return read_mask(path, kind="field")


def _recipe(photograph: str, case: str, settings: Settings) -> str:
    """Changes whenever the result could."""
    chosen = vars(settings) | {"model": None, "fov": None}  # their contents count, not their paths
    facts = (photograph, case, chosen, version("napari-vesselcrf"))
    return hashlib.sha256(repr(facts).encode()).hexdigest()
