"""The case file's contents: a ZIP archive of JSON and PNG. docs/formats.md describes it."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from pydantic import Field

from napari_vesselcrf.case.record import Record
from napari_vesselcrf.case.upgrades import upgrades
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.io.files import PathLike, reading
from napari_vesselcrf.io.tables import Cell
from napari_vesselcrf.io.versions import parse_versioned

SUFFIX = ".vesselcrf"
MAX_BYTES = 400_000_000
_DOCUMENT = "case.json"


class Reading(Frozen):
    """Which of a photograph's readings a case is; docs/study.md explains the kinds."""

    kind: Literal["automatic", "first", "masked", "revised", "settled"]
    grader: str = ""
    round: int = 0  # from 1, for a person's


class Document(Frozen):
    """The archive's JSON."""

    version: Literal[2] = 2
    software: str
    photograph: str | None  # relative to the case; None when the archive holds the pixels
    checksum: str
    shape: tuple[int, int]
    masks: tuple[str, ...]
    artery_window: tuple[int, int, int, int] | None  # top, bottom, left, right
    record: Record
    summary: dict[str, Cell]  # for other programs; measures are recomputed on opening
    cells: dict[str, Cell] = Field(default_factory=dict)  # in an output folder, the rest of its row
    reading: Reading | None = None  # under an output folder's readings
    belongs_at: str | None = None  # in a draft, the case file that it will be saved to
    based_on: tuple[str, ...] = ()  # in a draft, the fingerprints of the versions that it has seen


@dataclass(frozen=True, eq=False)
class Archive:
    """A case as it is stored, with its pictures still encoded."""

    document: Document
    pictures: dict[str, bytes]

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """Check the whole file for damage, and bring it up to the current version."""
        with reading(path, "a case") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                        raise VesselError(
                            f"it holds more than the limit of {MAX_BYTES // 10**6} MB"
                        )
                    pictures = {name: archive.read(name) for name in archive.namelist()}
                document = pictures.pop(_DOCUMENT)
            except (zipfile.BadZipFile, KeyError):
                raise VesselError("it is damaged") from None
            return cls(parse_versioned(Document, document, upgrades(pictures)), pictures)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the case's substance, and not with where it or its photograph lies."""
        substance = self.document.model_dump_json(include={"checksum", "record"})
        digest = hashlib.sha256(substance.encode())
        for name in sorted(self.pictures):
            digest.update(name.encode() + self.pictures[name])
        return digest.hexdigest()[:32]

    def to_bytes(self) -> bytes:
        """The file. Its members are undated, so that equal cases give equal files."""
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            members = {_DOCUMENT: self.document.model_dump_json(indent=1).encode()} | self.pictures
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return stream.getvalue()
