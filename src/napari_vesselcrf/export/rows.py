"""The rows of results.csv, and of the tables of segments and manual measurements."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

from napari_vesselcrf.anatomy.lines import length
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.case.record import Record
from napari_vesselcrf.case.scale import DISAGREES
from napari_vesselcrf.export import columns
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.tables import Cell, plain, write_sheet, write_table
from napari_vesselcrf.morphometry.central_reflex import vessel_reflexes
from napari_vesselcrf.morphometry.figures import used_trunks
from napari_vesselcrf.morphometry.regional import regional_rows
from napari_vesselcrf.morphometry.tortuosity import each_tortuosity
from napari_vesselcrf.review.doubts import doubt_of

Row = Mapping[str, Cell]
PENDING: dict[str, Cell] = {"status": "pending", "message": "Not segmented yet."}
RESULT_COLUMNS = columns.names(columns.RESULTS)
SEGMENT_COLUMNS = columns.names(columns.SEGMENTS)
CALIPER_COLUMNS = columns.names(columns.CALIPERS)
_NOT_LOCATED = {
    "disc_x, disc_y": "no disc is marked",
    "disc_diameter_px": "it could only be estimated",
    "calibre_px": "it could only be estimated",
    "fovea_x, fovea_y": "no fovea is marked",
}
# What puts a row before all that differ only in their doubt, which is under 1.
_URGENCY = {"failed": 100, "flagged": 20, "ungradable": 8, "warned": 3, "done": -200}
_TIE_BREAK = 1e-3


def result_row(case: Case, measures: Measures | None) -> Row:
    """The case's row of results.csv; it has no figures without ``measures`` of a fresh mask."""
    record = case.record
    named = {"file": case.photograph.name, "software": _software(), **persons_cells(record)}
    if measures and not (record.problem or case.stale):
        return named | _measured_cells(measures)
    if record.rejected:  # a person's verdict needs no mask
        reason = "all measures: the photograph is ungradable"
        message = " ".join(case.warnings)
        return named | {"status": "ungradable", "message": message, "not_measured": reason}
    if record.problem:
        return {**named, **failed_row(record.problem)}
    if case.stale:
        message = f"The mask was made before {case.stale} changed; open the case and press Segment."
        return {**named, **PENDING, "message": message}
    return named | PENDING


def _measured_cells(measures: Measures) -> dict[str, Cell]:
    case, record = measures.case, measures.case.record
    measured, models = record.measurements, record.made_from.models if record.made_from else {}
    (disc_y, disc_x), (fovea_y, fovea_x) = (
        point or (None, None)
        for point in (measured.disc_centre, None if case.ungradable else measured.fovea)
    )
    located: dict[str, Cell] = {
        **{"disc_x": disc_x, "disc_y": disc_y, "fovea_x": fovea_x, "fovea_y": fovea_y},
        **dict(zip(("disc_diameter_px", "calibre_px"), measured.known_lengths, strict=True)),
    }
    return {
        "status": "ungradable" if case.ungradable else "ok",
        "message": " ".join(case.warnings),
        "gradability": record.gradability,
        **located,
        **measures.summary.values,
        "eye": case.eye,
        "not_measured": _reasons(measures, located),
        "doubt": None if case.ungradable else doubt_of(measures.retina, measured, record.decisions),
        "disc_source": measured.disc_source,
        "calibre_source": measured.calibre_source,
        "quality": record.quality,
        "model": record.model,
        "other_models": ", ".join(name for name in models.values() if name != record.model),
    }


def _reasons(measures: Measures, located: Row) -> str:
    """Each reason for empty cells, after the columns that it empties."""
    explained = measures.summary.explanation()
    if measures.case.ungradable:
        return f"all measures: {explained}"
    missing = (
        f"{names}: {reason}"
        for names, reason in _NOT_LOCATED.items()
        if located[names.partition(",")[0]] is None
    )
    return "; ".join(filter(None, (*missing, explained)))


def failed_row(message: str) -> Row:
    """The row of a photograph that gave no result."""
    return {"status": "failed", "message": message, "software": _software()}


@cache
def _software() -> str:
    return version("napari-vesselcrf")


def persons_cells(record: Record) -> dict[str, Cell]:
    """What a person did, which belongs in the row whatever its status."""
    return record.model_dump(include={"edited", "rejected", "mark", "grader", "note"})


def is_graded(row: Row) -> bool:
    """Whether a person passed or changed the result, and did not merely flag or annotate it."""
    return row.get("mark") == "done" or row.get("edited") in (True, "yes")


def urgency(row: Row) -> float:
    """How much the row needs a person's look; only the order matters."""
    tier = _URGENCY.get(str(row.get("mark")), 0) + _URGENCY.get(str(row["status"]), 0)
    if row["status"] != "ok":
        return tier
    errors = [
        float(row[f"{n}_sd"] or 0) / float(row[n] or 1) for n in ("avr", "avr_temporal") if row[n]
    ]
    poverty = 1 - float(row["gradability"] or 1) + 7 * min(errors, default=0.1)
    warned = DISAGREES in str(row["message"]) or row["disc_x"] is None
    doubt = min(float(row.get("doubt") or 0), 1)
    return tier + _URGENCY["warned"] * warned + doubt + _TIE_BREAK * poverty


def region_rows(measures: Measures | None) -> list[Row]:
    """One for each region and class; none if the figures are withheld."""
    if measures is None or measures.case.ungradable or measures.case.stale:
        return []
    return [{k: plain(cell) for k, cell in row.items()} for row in regional_rows(measures.retina)]


def segment_rows(measures: Measures) -> list[dict[str, Cell]]:
    """One for each segment of the graph; none for an ungradable photograph."""
    if measures.case.ungradable:
        return []
    retina, microns = measures.retina, measures.case.scale[0] if measures.case.scale else None
    measured = (retina.stations.segments[trunk.stations] for trunk in used_trunks(retina))
    used = {int(segment) for segments in measured for segment in segments}
    rows, reflexes = [], vessel_reflexes(retina)
    windings = each_tortuosity(retina.graph.lines, retina.disc_diameter)
    for index, (segment, owner) in enumerate(
        zip(retina.graph.segments, retina.trees.vessel_of, strict=True)
    ):
        vessel, bends, calibre = retina.trees.vessels[owner], windings[index], segment.calibre
        (start_y, start_x), (end_y, end_x) = segment.points[[0, -1]].round(1).tolist()
        cells = (
            *(index + 1, vessel.kind, segment.length, calibre),
            *(microns and segment.length * microns, microns and calibre and calibre * microns),
            *(vars(bends).values() if bends else [None] * 3),
            *(index in used, start_x, start_y, end_x, end_y),
            *(
                owner + 1,
                None if vessel.parent is None else vessel.parent + 1,
                round(vessel.probability, 3),
                *reflexes[owner],
            ),
        )
        rows.append(dict(zip(SEGMENT_COLUMNS, cells, strict=True)))
    return rows


def caliper_rows(case: Case) -> list[dict[str, Cell]]:
    """One for each width that was measured by hand."""
    microns, source = case.scale or (None, None)
    rows = []
    for caliper in case.record.calipers:
        width, (start, end) = length(caliper.line), caliper.line
        cells = (caliper.name, width, microns and width * microns, source, caliper.drawn_length)
        rows.append(dict(zip(CALIPER_COLUMNS, (*cells, *start[::-1], *end[::-1]), strict=True)))
    return rows


def write_segments(path: PathLike, measures: Measures) -> None:
    """Write a CSV with one row for each segment.

    Raises
    ------
    VesselError
        If the mask is stale, or the file cannot be written.
    """
    measures.case.check_fresh()
    write_table(path, SEGMENT_COLUMNS, segment_rows(measures))


def write_calipers(path: PathLike, case: Case) -> None:
    """Write a CSV of the widths that were measured by hand."""
    write_sheet(path, CALIPER_COLUMNS, caliper_rows(case))


def write_summary(path: PathLike, measures: Measures) -> None:
    """Write a results.csv of one row."""
    write_sheet(path, RESULT_COLUMNS, [result_row(measures.case, measures)])
