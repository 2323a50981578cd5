"""The columns of the follow-up tables, and a comparison's cells in them."""

from collections.abc import Iterator

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.export.columns import Column
from napari_vesselcrf.io.tables import Cell
from napari_vesselcrf.morphometry.classes import PLURALS
from napari_vesselcrf.study.change import Change, Difference

Cells = dict[str, Cell]

_SHARED = "where both photographs show it"
_VISITS = {"first": "earlier", "second": "later"}


def _each_visit(name: str, definition: str, unit: str = "") -> list[Column]:
    return [Column(f"{k}_{name}", definition.format(when), unit) for k, when in _VISITS.items()]


def _difference_columns(prefix: str, what: str) -> list[Column]:
    change = f"The change in the calibre of {what}; negative is narrower"
    calibre = f"The calibre of {what} at the {{}} visit, in the earlier photograph's scale"
    return [
        Column(f"{prefix}change_pct", change, "%", _SHARED),
        Column(f"{prefix}change_sd_pct", "One standard deviation of that change", "%"),
        Column(
            f"{prefix}verdict",
            "`narrower` or `wider` if the change exceeds 1.96 standard deviations, or else "
            "`within error`",
        ),
        *(
            Column(f"{prefix}{visit}_{ending}", calibre.format(when), unit, _SHARED)
            for ending, unit in (("px", "px"), ("um", "µm"))
            for visit, when in _VISITS.items()
        ),
        Column(f"{prefix}sites", "The number of stretches, each 0.1 DD long, measured in both"),
    ]


PAIR = (
    Column("subject", "As the table gives it"),
    Column("eye", "`left` or `right`, as the table gives it"),
    *_each_visit("visit", "The {} visit, as the table gives it"),
    *_each_visit("file", "The {} photograph, as the table gives it"),
)
CHANGES = (
    *PAIR,
    Column(
        "status",
        "`ok`; `refused` for different eyes or an ungradable photograph; `failed` for a file "
        "that is missing or unreadable; `unpaired` for a photograph with no other visit",
    ),
    Column("message", "Why cells are empty, and any caution"),
    *(
        column
        for kind, name in PLURALS.items()
        for column in (
            *_difference_columns(f"{kind}_", f"the {name}, on average"),
            Column(f"{kind}_count", f"The number of {name} in that average"),
        )
    ),
    Column("overlap", "The share of the later photograph's vessels that the earlier one shows"),
    Column("centreline_distance_px", "The median distance between the aligned centrelines", "px"),
    Column("magnification", "The later photograph's pixels for each of the earlier one's"),
    *_each_visit("blur_px", "The {} photograph's blur, in the earlier one's pixels", "px"),
    *_each_visit("edited", "Whether a person corrected the {} photograph's case"),
    Column("scale_source", "Where the earlier photograph's microns per pixel come from"),
    Column("software", "The version of napari-vesselcrf that made the row"),
)
VESSEL_CHANGES = (
    *PAIR,
    Column("vessel", "Its number within this pair, from the widest"),
    Column("class", "`artery` or `vein`, in both photographs"),
    Column("x", "A point on it, from the earlier photograph's left", "px"),
    Column("y", "A point on it, from the earlier photograph's top", "px"),
    *_difference_columns("", "the vessel"),
)


def change_cells(change: Change, first: Case, second: Case) -> Cells:
    """The cells of ``CHANGES`` that come from the photographs."""
    notes = [
        f"{when.capitalize()} photograph: {caution}"
        for when, case in zip(_VISITS.values(), (first, second), strict=True)
        for caution in case.cautions
    ]
    cells: Cells = {
        "overlap": change.alignment.overlap,
        "centreline_distance_px": change.alignment.distance,
        "magnification": change.magnification,
        "first_blur_px": change.blurs[0],
        "second_blur_px": change.blurs[1],
        "first_edited": first.record.edited,
        "second_edited": second.record.edited,
        "scale_source": first.scale[1] if first.scale else None,
    }
    for kind, name in PLURALS.items():
        if kind in change.classes:
            cells |= _difference_cells(f"{kind}_", change.classes[kind], first)
        else:
            notes.append(f"The {kind}_ columns are empty: too few {name} are in both.")
        cells[f"{kind}_count"] = sum(vessel.kind == kind for vessel in change.vessels)
    if first.scale is None:
        notes.append("The _um columns are empty: the earlier photograph has no scale.")
    return cells | {"message": " ".join(notes)}


def vessel_cells(change: Change, first: Case) -> Iterator[Cells]:
    """Likewise for each row of ``VESSEL_CHANGES``."""
    for number, vessel in enumerate(change.vessels, 1):
        y, x = vessel.middle.round(1).tolist()
        place: Cells = {"vessel": number, "class": vessel.kind, "x": x, "y": y}
        yield place | _difference_cells("", vessel.difference, first)


def _difference_cells(prefix: str, difference: Difference, first: Case) -> Cells:
    cells: Cells = {
        "change_pct": 100 * difference.change,
        "change_sd_pct": 100 * difference.sd,
        "verdict": difference.verdict,
        "sites": difference.sites,
    }
    for visit, calibre in zip(_VISITS, (difference.before, difference.after), strict=True):
        cells[f"{visit}_px"] = calibre
        cells[f"{visit}_um"] = calibre * first.scale[0] if first.scale else None
    return {prefix + name: cell for name, cell in cells.items()}
