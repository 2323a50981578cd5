"""The photographs on which independent readings differ, for a person to settle."""

from collections.abc import Iterator
from dataclasses import dataclass

from napari_vesselcrf.batch.ledger import Ledger
from napari_vesselcrf.export.rows import Row, is_graded
from napari_vesselcrf.morphometry.summary import readable

INDEPENDENT = ("first", "masked")
COMPARED = ("avr", "crae_px", "crve_px", "avr_temporal", "crae_temporal_px", "crve_temporal_px")
_ON_GRADABILITY, _ON_MEASURABILITY = 2.0, 1.0  # these come before any difference of figures


@dataclass(frozen=True)
class Dispute:
    """``size`` is the largest spread of an equivalent or an AVR, as a share of its mean."""

    size: float
    readings: dict[str, Row]  # every person's, by shelf, the earliest round first

    @property
    def extent(self) -> str:
        """What differs, for people."""
        if self.size >= _ON_GRADABILITY:
            return "The readings differ on whether it is gradable."
        if self.size >= _ON_MEASURABILITY:
            return "Not every reading gives an AVR."
        return f"The readings differ by up to {self.size:.1%}."


def find_disputes(ledger: Ledger) -> dict[str, Dispute]:
    """By stem, the largest first."""
    found = {}
    for stem in sorted({stem for stem, _ in ledger.shelved()}):
        graded = [(s, row) for s, row in ledger.readings_of(stem).items() if is_graded(row)]
        independent = [row for _, row in graded if row["reading"] in INDEPENDENT]
        if size := max(_differences(independent), default=0.0):
            graded.sort(key=lambda pair: (pair[1]["reading"] != "first", pair[1]["round"]))
            found[stem] = Dispute(size, {shelf: _brief(row) for shelf, row in graded})
    return dict(sorted(found.items(), key=lambda pair: -pair[1].size))


def caption(row: Row) -> str:
    """Whose reading it is and what it found, in a few words."""
    kind = "settled" if row["reading"] == "settled" else f"round {row['round']}"
    if row["status"] != "ok":
        found = str(row["status"])
    elif row["avr"] is not None:
        crae, crve = readable(row["crae_px"]), readable(row["crve_px"])
        found = f"AVR {readable(row['avr'])} = {crae} / {crve} px"
    elif row["avr_temporal"] is not None:
        found = f"temporal AVR {readable(row['avr_temporal'])}"
    else:
        found = "no AVR"
    return f"{row['grader'] or 'Unnamed'}, {kind}: {found}"


def _brief(row: Row) -> Row:
    return {name: row.get(name) for name in ("grader", "round", "reading", "status", *COMPARED)}


def _differences(rows: list[Row]) -> Iterator[float]:
    if len({row["status"] == "ok" for row in rows}) > 1:
        yield _ON_GRADABILITY
    for column in COMPARED:
        values = [value for row in rows if isinstance(value := row.get(column), float)]
        if values and len(values) < len(rows) and column.startswith("avr"):
            yield _ON_MEASURABILITY
        elif len(values) > 1:
            yield min((max(values) - min(values)) * len(values) / sum(values), 0.999)
