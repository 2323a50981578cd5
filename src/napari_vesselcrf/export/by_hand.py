"""The table of everything that was measured by hand."""

from napari_vesselcrf.anatomy.lines import length
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.drawings import ROUNDED, Drawing, cup_to_disc
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.tables import Cell, write_sheet
from napari_vesselcrf.morphometry.summary import readable

HAND_COLUMNS = (
    *("name", "kind", "length_px", "length_dd", "length_um", "angle_deg"),
    *("area_px2", "area_dd2", "area_um2", "height_px", "height_dd", "height_um"),
    *("cup_to_disc_vertical", "cup_to_disc_area", "not_measured", "scale_source", "points_xy"),
)
Row = dict[str, Cell]


def hand_rows(case: Case) -> list[Row]:
    """One for each caliper, and then one for each drawing."""
    record = case.record
    described = [
        *(
            (c.name, "vessel", c.line, _sized(case, "length", length(c.line)))
            for c in record.calipers
        ),
        *((d.name, d.kind, d.points, _figures(case, d)) for d in record.drawings),
    ]
    return [
        dict.fromkeys(HAND_COLUMNS)
        | {"name": name, "kind": kind, **figures}
        | {"points_xy": " ".join(f"({x:.1f} {y:.1f})" for y, x in points)}
        for name, kind, points, figures in described
    ]


def write_by_hand(path: PathLike, case: Case) -> None:
    """Write a CSV of the widths, lengths, angles and outlines that were measured by hand."""
    write_sheet(path, HAND_COLUMNS, hand_rows(case))


def hand_lines(row: Row) -> list[tuple[str, str]]:
    """For people: each quantity of a row, in every unit that it has."""
    lines = []
    if row["angle_deg"] is not None:
        lines.append(("angle", f"{row['angle_deg']:.1f}°"))
    for quantity, power in (("length", ""), ("height", ""), ("area", "2")):
        units = (("um", "µm"), ("dd", "DD"), ("px", "px"))
        sizes = [(row[f"{quantity}_{column}{power}"], unit) for column, unit in units]
        texts = [
            f"{size:,.0f} {unit}" if size >= 1000 else f"{readable(size)} {unit}"
            for size, unit in sizes
            if isinstance(size, float)
        ]
        if texts:
            name = "width" if row["kind"] == "vessel" else quantity
            lines.append((name, ", ".join(text + "²" * bool(power) for text in texts)))
    if row["cup_to_disc_vertical"] is not None:
        ratios = (
            f"{row['cup_to_disc_vertical']:.2f} vertical, {row['cup_to_disc_area']:.2f} by area"
        )
        lines.insert(0, ("cup-to-disc", ratios))
    elif row["kind"] == "cup":
        lines.insert(0, ("cup-to-disc", f"none: {row['not_measured']}"))
    return lines


def _figures(case: Case, drawing: Drawing) -> Row:
    if drawing.kind == "ruler":
        return _sized(case, "length", drawing.length)
    if drawing.kind == "angle":
        return {"angle_deg": drawing.angle}
    figures = _sized(case, "area", drawing.area, power=2)
    if drawing.kind in ROUNDED:
        figures |= _sized(case, "height", drawing.height)
    if drawing.kind == "cup":
        disc = next((other for other in case.record.drawings if other.kind == "disc"), None)
        try:
            vertical, by_area = cup_to_disc(drawing, disc)
            figures |= {"cup_to_disc_vertical": vertical, "cup_to_disc_area": by_area}
        except VesselError as reason:
            figures["not_measured"] = str(reason)
    return figures


def _sized(case: Case, quantity: str, pixels: float, power: int = 1) -> Row:
    """A disc that was only estimated is no unit."""
    diameter, _ = case.record.measurements.known_lengths
    (microns, source), ending = case.scale or (None, None), "2" * (power == 2)
    return {
        f"{quantity}_px{ending}": pixels,
        f"{quantity}_dd{ending}": diameter and pixels / diameter**power,
        f"{quantity}_um{ending}": microns and pixels * microns**power,
        "scale_source": source,
        "not_measured": None if diameter else "no optic disc is marked",
    }
