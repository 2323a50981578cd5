"""The rows of results.csv, and of the tables of segments and manual measurements."""

from collections.abc import Mapping
from importlib.metadata import version

from napari_vesselcrf.anatomy.lines import length
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.case.record import Record
from napari_vesselcrf.case.scale import DISAGREES
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.tables import Cell, write_table
from napari_vesselcrf.morphometry.catalogue import MEASURES
from napari_vesselcrf.morphometry.figures import used_trunks

Row = Mapping[str, Cell]
PENDING: dict[str, Cell] = {"status": "pending", "message": "Not segmented yet."}
RESULT_COLUMNS = (
    *("file", "status", "message", "disc_x", "disc_y", "disc_diameter_px", "calibre_px"),
    *("fovea_x", "fovea_y"),
    *(measure.column for measure in MEASURES),
    *(
        "not_measured",
        "gradability",
        "quality",
        "disc_source",
        "calibre_source",
        "model",
        "edited",
        "mark",
    ),
    *("grader", "note", "software", "output"),
)
SEGMENT_COLUMNS = (
    *("segment", "class", "length_px", "calibre_px", "length_um", "calibre_um", "arc_over_chord"),
    *("squared_curvature_per_dd2", "tortuosity_density_per_dd", "used_in_equivalent"),
    *("start_x", "start_y", "end_x", "end_y", "vessel", "parent_vessel", "class_probability"),
)
CALIPER_COLUMNS = (
    *("name", "width_px", "width_um", "scale_source", "drawn_length_px"),
    *("start_x", "start_y", "end_x", "end_y"),
)


def result_row(case: Case, measures: Measures | None) -> Row:
    """The case's row of results.csv; it has no figures without ``measures`` of a fresh mask."""
    record, measured = case.record, case.record.measurements
    named = {"file": case.photograph.name, **persons_cells(record)}
    if record.problem:
        return {**named, **failed_row(record.problem)}
    if case.stale:
        message = f"The mask was made before {case.stale} changed; open the case and press Segment."
        return {**named, **PENDING, "message": message}
    if measures is None:
        return named | PENDING
    (disc_y, disc_x), (fovea_y, fovea_x) = (
        point or (None, None)
        for point in (measured.disc_centre, None if case.ungradable else measured.fovea)
    )
    return {
        **named,
        "status": "ungradable" if case.ungradable else "ok",
        "message": " ".join(case.warnings),
        "gradability": record.gradability,
        **{"disc_x": disc_x, "disc_y": disc_y, "fovea_x": fovea_x, "fovea_y": fovea_y},
        **dict(zip(("disc_diameter_px", "calibre_px"), measured.known_lengths, strict=True)),
        **measures.summary.values,
        "eye": case.eye,
        "not_measured": measures.summary.explanation(),
        "disc_source": measured.disc_source,
        "calibre_source": measured.calibre_source,
        "quality": record.quality,
        "model": record.model,
        "software": version("napari-vesselcrf"),
    }


def failed_row(message: str) -> Row:
    """The row of a photograph that gave no result."""
    return {"status": "failed", "message": message}


def persons_cells(record: Record) -> dict[str, Cell]:
    """What a person did, which belongs in the row whatever its status."""
    return record.model_dump(include={"edited", "mark", "grader", "note"})


def doubt(row: Row) -> float:
    """How much the row needs a person's look; only the order matters."""
    marked = {"flagged": 10, "done": -10}.get(str(row.get("mark")), 0)
    if row["status"] != "ok":
        return marked + {"failed": 100, "ungradable": 8}.get(str(row["status"]), 0)
    errors = [
        float(row[f"{n}_sd"] or 0) / float(row[n] or 1) for n in ("avr", "avr_temporal") if row[n]
    ]
    warned = DISAGREES in str(row["message"]) or row["disc_x"] is None
    return (
        marked
        + 3 * (1 - float(row["gradability"] or 1))
        + 3 * warned
        + 20 * min(errors, default=0.1)
    )


def segment_rows(measures: Measures) -> list[dict[str, Cell]]:
    """One for each segment of the graph; none for an ungradable photograph."""
    if measures.case.ungradable:
        return []
    retina, microns = measures.retina, measures.case.scale[0] if measures.case.scale else None
    measured = (retina.stations.segments[trunk.stations] for trunk in used_trunks(retina))
    used = {int(segment) for segments in measured for segment in segments}
    rows = []
    for index, (segment, owner) in enumerate(
        zip(retina.graph.segments, retina.trees.vessel_of, strict=True)
    ):
        vessel, bends, calibre = retina.trees.vessels[owner], segment.tortuosity, segment.calibre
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
    write_table(path, CALIPER_COLUMNS, caliper_rows(case))


def write_summary(path: PathLike, measures: Measures) -> None:
    """Write a results.csv of one row."""
    write_table(path, RESULT_COLUMNS, [result_row(measures.case, measures)])
