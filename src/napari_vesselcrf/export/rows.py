"""The rows of results.csv, and of the tables of segments and manual measurements."""

from napari_vesselcrf.anatomy.lines import length
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.tables import Cell, write_table
from napari_vesselcrf.morphometry.summary import MEASURES

RESULT_COLUMNS = (
    *("file", "status", "message", "disc_x", "disc_y", "disc_diameter_px", "calibre_px"),
    *MEASURES,
    *("not_measured", "quality", "disc_source", "calibre_source", "model", "edited", "mark"),
    *("grader", "note", "output"),
)
SEGMENT_COLUMNS = (
    *("segment", "class", "length_px", "calibre_px", "length_um", "calibre_um", "arc_over_chord"),
    *("squared_curvature_per_dd2", "tortuosity_density_per_dd", "used_in_equivalent"),
    *("start_x", "start_y", "end_x", "end_y"),
)
CALIPER_COLUMNS = (
    *("name", "width_px", "width_um", "scale_source", "drawn_length_px"),
    *("start_x", "start_y", "end_x", "end_y"),
)


def result_row(measures: Measures) -> dict[str, Cell]:
    record, summary = measures.case.record, measures.summary
    measured = record.measurements
    row, column = measured.disc_centre or (None, None)
    return {
        "file": measures.case.photograph.name,
        "status": "ok",
        "message": measured.note,
        "disc_x": column,
        "disc_y": row,
        "disc_diameter_px": None if measured.disc_source == "estimated" else measured.disc_diameter,
        "calibre_px": None if measured.calibre_source == "estimated" else measured.calibre,
        **summary.values,
        "not_measured": "; ".join(dict.fromkeys(summary.reasons.values())),
        "disc_source": measured.disc_source,
        "calibre_source": measured.calibre_source,
        **record.model_dump(include={"quality", "model", "edited", "mark", "grader", "note"}),
    }


def segment_rows(measures: Measures) -> list[dict[str, Cell]]:
    microns, used = measures.summary.microns_per_pixel, measures.summary.used_segments
    rows = []
    for index, (segment, kind) in enumerate(
        zip(measures.graph.segments, measures.classes, strict=True)
    ):
        bends = segment.tortuosity
        (start_y, start_x), (end_y, end_x) = segment.points[[0, -1]].round(1).tolist()
        cells = (
            *(index + 1, kind, segment.length, segment.calibre),
            *(
                microns and segment.length * microns,
                microns and segment.calibre and segment.calibre * microns,
            ),
            *(
                (bends.arc_over_chord, bends.squared_curvature, bends.density)
                if bends
                else [None] * 3
            ),
            *(index in used, start_x, start_y, end_x, end_y),
        )
        rows.append(dict(zip(SEGMENT_COLUMNS, cells, strict=True)))
    return rows


def caliper_rows(case: Case) -> list[dict[str, Cell]]:
    microns, source = case.scale or (None, None)
    rows = []
    for caliper in case.record.calipers:
        width, (start, end) = length(caliper.line), caliper.line
        cells = (caliper.name, width, microns and width * microns, source, caliper.drawn_length)
        rows.append(dict(zip(CALIPER_COLUMNS, (*cells, *start[::-1], *end[::-1]), strict=True)))
    return rows


def write_segments(path: PathLike, measures: Measures) -> None:
    write_table(path, SEGMENT_COLUMNS, segment_rows(measures))


def write_calipers(path: PathLike, case: Case) -> None:
    write_table(path, CALIPER_COLUMNS, caliper_rows(case))


def write_summary(path: PathLike, measures: Measures) -> None:
    write_table(path, RESULT_COLUMNS, [result_row(measures)])
