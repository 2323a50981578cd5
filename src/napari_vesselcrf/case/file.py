"""The case file: a ZIP archive of JSON and PNG. docs/formats.md describes it."""

import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from napari_vesselcrf.case.case import Case, Record
from napari_vesselcrf.core.arrays import Array, Mask, Shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.parameters import Frozen
from napari_vesselcrf.io.files import PathLike, checksum, reading, relative_path, writing
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.io.pixels import as_rgb, check_size
from napari_vesselcrf.io.tables import Cell
from napari_vesselcrf.io.versions import parse_versioned
from napari_vesselcrf.morphometry.classes import ArteryMap
from napari_vesselcrf.review.corrections import Corrections

SUFFIX = ".vesselcrf"
CHANGED = "{} has changed: it is not the photograph that this case was made from."
MAX_MEMBER_BYTES = 400_000_000


class PhotographError(VesselError):
    """The case is sound, but its photograph has moved or changed."""


class Document(Frozen):
    version: Literal[1] = 1
    software: str
    photograph: str | None  # relative to the case; None when the archive holds the pixels
    checksum: str
    shape: tuple[int, int]
    masks: tuple[str, ...]
    artery_window: tuple[int, int, int, int] | None  # top, bottom, left, right
    record: Record
    summary: dict[str, Cell]  # for other programs; measures are recomputed on opening
    belongs_at: str | None = None  # in a recovery copy, the case file that it is a draft of


def write_case(
    path: PathLike,
    case: Case,
    summary: Mapping[str, Cell] | None = None,
    belongs_at: Path | None = None,
) -> None:
    """Write atomically. A file there that is damaged or from a newer version is left alone."""
    path, photograph = Path(path), case.photograph
    if path.exists():
        try:
            read_document(path)
        except VesselError as error:
            raise VesselError(f"{error} It was left as it is; save under another name.") from None
    masks = {"fov": case.fov} | ({} if case.segmented is None else {"segmented": case.segmented})
    for name, pixels in (
        ("added", case.corrections.vessel),
        ("removed", case.corrections.background),
    ):
        if pixels.size:
            masks[name] = np.zeros_like(case.fov)
            masks[name].put(pixels, True)
    window = case.arteries.frame.window if case.arteries else None
    document = Document(
        software=f"napari-vesselcrf {version('napari-vesselcrf')}",
        photograph=relative_path(photograph.path, path.parent) if photograph.path else None,
        checksum=photograph.checksum,
        shape=case.fov.shape,
        masks=tuple(masks),
        artery_window=window and (window[0].start, window[0].stop, window[1].start, window[1].stop),
        record=case.record,
        summary=dict(summary or {}),
        belongs_at=relative_path(belongs_at, path.parent) if belongs_at else None,
    )
    members = {"case.json": document.model_dump_json(indent=1).encode()}
    members |= {f"{name}.png": _png(mask) for name, mask in masks.items()}
    if case.arteries:
        members["arteries.png"] = _png(case.arteries.levels)
    if photograph.path is None:
        members["photograph.png"] = photograph.png
    with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated: equal cases, equal files


def read_document(path: PathLike) -> Document:
    """The case's record, after checking the whole archive for damage."""
    with reading(path, "a case") as file:
        return _open(file)[0]


def read_case(path: PathLike, photograph: PathLike | Photograph | None = None) -> Case:
    """Reopen a case. Give ``photograph`` if it has moved."""
    with reading(path, "a case") as file:
        document, members = _open(file)
        masks = {name: _mask(members[f"{name}.png"], document.shape) for name in document.masks}
        fov, arteries = masks["fov"], None
        if document.artery_window:
            top, bottom, left, right = document.artery_window
            levels = _pixels(members["arteries.png"])
            frame = Frame(document.shape, (slice(top, bottom), slice(left, right)), levels.shape)
            arteries = ArteryMap(frame, levels)
        if document.photograph is None:
            source = Photograph(as_rgb(_pixels(members["photograph.png"])), None, document.checksum)
    if document.photograph is not None:
        source = _locate(document, Path(path), photograph)
    corrections = Corrections(
        *(np.flatnonzero(masks.get(name, [])) for name in ("added", "removed"))
    )
    return Case(source, fov, document.record, masks.get("segmented"), arteries, corrections)


def _open(file: Path) -> tuple[Document, dict[str, bytes]]:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MEMBER_BYTES:
                raise VesselError(f"it holds more than the limit of {MAX_MEMBER_BYTES // 10**6} MB")
            members = {name: archive.read(name) for name in archive.namelist()}
        return parse_versioned(Document, members["case.json"]), members
    except (zipfile.BadZipFile, KeyError):
        raise VesselError("it is damaged") from None


def _locate(
    document: Document, case_path: Path, offered: PathLike | Photograph | None
) -> Photograph:
    if isinstance(offered, Photograph):
        if offered.checksum == document.checksum:
            return offered
        raise PhotographError(CHANGED.format(offered.name))
    recorded = (case_path.resolve().parent / str(document.photograph)).resolve()
    places = [Path(offered)] if offered else [recorded, case_path.with_name(recorded.name)]
    present = [place for place in places if place.is_file()]
    for place in present:
        with reading(place, "an image"):
            same = checksum(place) == document.checksum
        if same:
            return open_photograph(place)
    if present:
        raise PhotographError(CHANGED.format(present[0].name))
    raise PhotographError(
        f"The photograph {places[0].name} has moved; it is not in {places[0].parent}."
    )


def _png(pixels: Array) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _pixels(content: bytes) -> Array:
    with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
        check_size(max(image.height, 64), max(image.width, 64))
        return np.array(image.convert("L") if image.mode == "1" else image)


def _mask(content: bytes, shape: Shape) -> Mask:
    if (pixels := _pixels(content)).shape != shape:
        raise VesselError("a mask in it is not the size of the photograph")
    return pixels > 0
