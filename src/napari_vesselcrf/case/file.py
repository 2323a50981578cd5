"""Write a case to its file, and open it again with its photograph."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np

from napari_vesselcrf.case.archive import Archive, Document
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.pictures import decode, decode_mask, encode
from napari_vesselcrf.case.writer import store
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.io.files import PathLike, checksum, followed, reading, relative_path
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.io.names import legible
from napari_vesselcrf.io.pixels import as_rgb
from napari_vesselcrf.io.tables import Cell
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.review.corrections import Corrections

CHANGED = "{} has changed: it is not the photograph that this case was made from."


class PhotographError(VesselError):
    """The case is sound, but its photograph has moved or changed."""


def write_case(
    path: PathLike,
    case: Case,
    summary: Mapping[str, Cell] | None = None,
    belongs_at: Path | None = None,
) -> Path | None:
    """Save a case, atomically.

    Parameters
    ----------
    path : path-like
    case : Case
    summary : mapping, optional
        Measures to store for other programs to read.
    belongs_at : Path, optional
        For a draft, the case file that it will be saved to.

    Returns
    -------
    Path or None
        If ``path`` held a person's work that this case was not read from, where that now is.

    Raises
    ------
    VesselError
        If the file cannot be written, or the one there is damaged or from a newer version.
    """
    path = Path(path)
    archive = pack(case, path.parent, summary, belongs_at)
    other = store(path, archive, case.lineage.values())
    case.lineage[str(path.resolve())] = archive.fingerprint
    return other


def pack(
    case: Case,
    folder: Path,
    summary: Mapping[str, Cell] | None,
    belongs_at: Path | None = None,
    row: Mapping[str, Cell] | None = None,
) -> Archive:
    """The case as a file in ``folder`` would hold it, with its ``row`` in an output folder."""
    photograph, masks = case.photograph, {"fov": case.fov}
    if case.segmented is not None:
        masks["segmented"] = case.segmented
    if case.searched is not None and not np.array_equal(case.searched, case.fov):
        masks["searched"] = case.searched
    corrections = {"added": case.corrections.vessel, "removed": case.corrections.background}
    for name, pixels in corrections.items():
        if pixels.size:
            masks[name] = np.zeros_like(case.fov)
            masks[name].put(pixels, True)
    window = case.arteries.frame.window if case.arteries else None
    document = Document(
        software=f"napari-vesselcrf {version('napari-vesselcrf')}",
        photograph=relative_path(photograph.path, folder) if photograph.path else None,
        checksum=photograph.checksum,
        shape=case.fov.shape,
        masks=tuple(masks),
        artery_window=window and (window[0].start, window[0].stop, window[1].start, window[1].stop),
        record=case.record,
        summary={} if case.stale else dict(summary or {}),
        cells={k: cell for k, cell in (row or {}).items() if k not in (summary or {})},
        belongs_at=relative_path(belongs_at, folder) if belongs_at else None,
        based_on=tuple(case.lineage.values()) if belongs_at else (),
    )
    pictures = {f"{name}.png": encode(mask) for name, mask in masks.items()}
    if case.arteries:
        pictures["arteries.png"] = encode(case.arteries.levels)
    if photograph.path is None:
        pictures["photograph.png"] = photograph.png
    return Archive(document, pictures)


def read_case(path: PathLike, photograph: PathLike | Photograph | None = None) -> Case:
    """Open a case of any released version.

    Parameters
    ----------
    path : path-like
    photograph : path-like, optional
        Where the photograph is, if it has moved.

    Raises
    ------
    VesselError
        If the file is damaged or newer, or its photograph is missing or has changed.
    """
    return unpack(Archive.read(path), Path(path), photograph)


def unpack(archive: Archive, path: Path, photograph: PathLike | Photograph | None = None) -> Case:
    """The case in an archive that was read from ``path``."""
    document, pictures = archive.document, archive.pictures
    if document.photograph is not None:
        source = _locate(document, path, photograph)
    with reading(path, "a case"):
        masks = {n: decode_mask(pictures[f"{n}.png"], document.shape) for n in document.masks}
        fov, arteries = masks["fov"], None
        if document.artery_window:
            top, bottom, left, right = document.artery_window
            levels = decode(pictures["arteries.png"])
            frame = Frame(document.shape, (slice(top, bottom), slice(left, right)), levels.shape)
            arteries = ArteryMap(frame, levels)
        if document.photograph is None:
            source = Photograph(as_rgb(decode(pictures["photograph.png"])), None, document.checksum)
    if source.pixels.shape[:2] != document.shape:
        raise PhotographError(
            f"{source.name} is now read as another grid of pixels than when {legible(path.name)} "
            "was made; move that case away, and segment the photograph again."
        )
    lineage = {fingerprint: fingerprint for fingerprint in document.based_on}
    return Case(
        photograph=source,
        fov=fov,
        record=document.record,
        segmented=masks.get("segmented"),
        arteries=arteries,
        searched=masks.get("searched", fov) if "segmented" in masks else None,
        corrections=Corrections(*(np.flatnonzero(masks.get(n, [])) for n in ("added", "removed"))),
        lineage=lineage | {str(path.resolve()): archive.fingerprint},
    )


def _locate(
    document: Document, case_path: Path, offered: PathLike | Photograph | None
) -> Photograph:
    if isinstance(offered, Photograph):
        if offered.checksum == document.checksum:
            return offered
        raise PhotographError(CHANGED.format(offered.name))
    folder = case_path.resolve().parent
    recorded = followed(str(document.photograph), folder)
    places = [Path(offered)] if offered else [recorded, followed(recorded.name, folder)]
    present = [place for place in places if place.is_file()]
    for place in present:
        with reading(place, "an image"):
            same = checksum(place) == document.checksum
        if same:
            return open_photograph(place)
    if present:
        raise PhotographError(CHANGED.format(legible(present[0].name)))
    lost = f"The photograph {places[0].name} has moved; it is not in {places[0].parent}."
    raise PhotographError(legible(lost))
