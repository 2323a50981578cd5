"""Every column of our tables describes itself. The data dictionary is made from these."""

from dataclasses import dataclass

from napari_vesselcrf.morphometry.catalogue import MEASURES
from napari_vesselcrf.morphometry.regional import REGIONAL_MEASURES


@dataclass(frozen=True)
class Column:
    """``title`` is for people, where the name will not do."""

    name: str
    definition: str
    unit: str = ""
    region: str = ""
    title: str = ""


def names(columns: tuple[Column, ...]) -> tuple[str, ...]:
    """As a table's header has them."""
    return tuple(column.name for column in columns)


def _point(stem: str, what: str) -> tuple[Column, Column]:
    return (
        Column(f"{stem}_x", f"{what}, from the photograph's left", "px"),
        Column(f"{stem}_y", f"{what}, from the photograph's top", "px"),
    )


def _sizes(quantity: str, definition: str, squared: bool = False) -> tuple[Column, ...]:
    return tuple(
        Column(f"{quantity}_{ending}{'2' * squared}", definition, unit + "²" * squared)
        for ending, unit in (("px", "px"), ("dd", "DD"), ("um", "µm"))
    )


_SOURCES = "`proposed`, `accepted`, `drawn`, `given` or `estimated`"
_ENDS = (*_point("start", "One end"), *_point("end", "The other end"))
FILE = Column("file", "The photograph's name, or its path below the folder given")
DISC_DIAMETER = Column(
    "disc_diameter_px", "The disc's width towards the fovea", "px", title="Disc diameter (px)"
)
MEASURED = tuple(
    Column(m.column, m.definition, m.unit, m.region.name if m.region else "", m.title)
    for m in MEASURES
)
RESULTS = (
    FILE,
    Column(
        "status",
        "`ok`, measured; `ungradable`, too poor to measure; `failed`, unreadable or not a fundus "
        "photograph; `pending`, not segmented yet",
    ),
    Column("message", "Why the status is not `ok`, and any warning"),
    *_point("disc", "The disc's centre"),
    DISC_DIAMETER,
    Column("calibre_px", "The width of the widest vessels, which scales the features", "px"),
    *_point("fovea", "The fovea"),
    *MEASURED,
    Column("not_measured", "The empty columns, each group with its reason"),
    Column(
        "doubt",
        "The largest stake of an open doubt, which is its chance times the share by which it "
        "would move the result; 0 if there is none",
    ),
    Column(
        "gradability",
        "The chance, from 0 to 1, that graders would accept the photograph",
        title="Gradability",
    ),
    Column("quality", "What the software finds wrong with a poor photograph"),
    Column("disc_source", f"Where the disc comes from: {_SOURCES}"),
    Column("calibre_source", f"Where `calibre_px` comes from: {_SOURCES}"),
    Column("model", "The vessel model's name, and a digest of its file"),
    Column("other_models", "The same for the models that find the classes, the disc and the rest"),
    Column("edited", "`yes` if a person changed anything that the results depend on"),
    Column("rejected", "Why a person marked the photograph ungradable"),
    Column("mark", "`done` or `flagged`, if a person marked it"),
    Column("grader", "Who made this reading"),
    Column("round", "Counts one grader's readings of a photograph, from 1"),
    Column(
        "reading",
        "`automatic`; `first`, by the first person; `masked`, with no other person's in view; "
        "`revised`, from another person's; `settled`, between readings that disagreed",
    ),
    Column("note", "What the grader typed"),
    Column("software", "The version of napari-vesselcrf that made the row"),
    Column("output", "The stem of the photograph's files in the folder"),
)
_WHOSE = tuple(column for column in RESULTS if column.name in ("grader", "round", "reading"))
READINGS = (
    FILE,
    *_WHOSE,
    Column("in_results", "`yes` for the one reading of a photograph that results.csv has"),
    *(column for column in RESULTS if column not in (FILE, *_WHOSE)),
)
REGIONS = (FILE, *(Column(m.column, m.definition, m.unit, title=m.name) for m in REGIONAL_MEASURES))
SEGMENTS = (
    Column("segment", "The number of a stretch of vessel between two junctions"),
    Column("class", "`artery`, `vein` or `excluded`"),
    Column("length_px", "Along the smoothed centreline", "px"),
    Column("calibre_px", "The mean of the middle half of its profiles' widths", "px"),
    Column("length_um", "`length_px` times the scale", "µm"),
    Column("calibre_um", "`calibre_px` times the scale", "µm"),
    Column("arc_over_chord", "Its length over the distance between its ends"),
    Column("squared_curvature_per_dd2", "As in results.csv, for this segment", "1/DD²"),
    Column("tortuosity_density_per_dd", "As in results.csv, for this segment", "1/DD"),
    Column("used_in_equivalent", "`yes` if it was measured for CRAE or CRVE"),
    *_ENDS,
    Column("vessel", "The number of the whole vessel that it is part of"),
    Column("parent_vessel", "The vessel from which that one branches"),
    Column("class_probability", "The chance, from 0 to 1, that the class is right"),
    Column("reflex_strength", "Of the whole vessel: its streak's height over its depth"),
    Column("reflex_width", "Of the whole vessel: its streak's width over its calibre"),
)
_NAME = Column("name", "What the grader called it")
_SCALE_SOURCE = next(column for column in MEASURED if column.name == "scale_source")
CALIPERS = (
    _NAME,
    Column("width_px", "Between the vessel's edges, to which the line was snapped", "px"),
    Column("width_um", "`width_px` times the scale", "µm"),
    _SCALE_SOURCE,
    Column("drawn_length_px", "The length of the line as it was drawn", "px"),
    *_ENDS,
)
BY_HAND = (
    _NAME,
    Column("kind", "`vessel`, for calipers; `ruler`, `angle`, `area`, `disc` or `cup`"),
    *_sizes("length", "A ruler's length, or a vessel's width"),
    Column("angle_deg", "Between the two arms", "°"),
    *_sizes("area", "Inside the outline", squared=True),
    *_sizes("height", "Of a disc or a cup, from top to bottom"),
    Column("cup_to_disc_vertical", "The cup's height over the outlined disc's"),
    Column("cup_to_disc_area", "The cup's area over the outlined disc's"),
    Column("not_measured", "Why a figure that this kind has is empty"),
    _SCALE_SOURCE,
    Column("points_xy", "The points that were drawn, each as (x y)", "px"),
)
