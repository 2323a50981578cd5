"""What a folder's rows add up to, for its overview and its methods paragraph."""

from array import array
from collections import Counter, defaultdict

from napari_vesselcrf.export.rows import Row, is_graded

CHARTED = (
    *("avr", "crae_um", "crve_um", "avr_temporal"),
    *("arc_over_chord", "density_field", "fractal_dimension", "gradability"),
)
_COUNTED_IF_MEASURED = ("model", "other_models", "software", "disc_source", "scale_source")


class Tally:
    """Rows are added one by one, so that no table is ever held whole."""

    def __init__(self) -> None:
        self.total = 0
        # Each status; and graded, corrected, flagged, settled and rejected, of a person's doing.
        self.counts: Counter[str] = Counter()
        self.graders: set[str] = set()
        self.reasons: Counter[str] = Counter()  # for which photographs are ungradable
        self.kinds: dict[str, Counter[str]] = defaultdict(Counter)  # of cell, in some columns
        self.values = {column: array("d") for column in CHARTED}

    def add(self, row: Row) -> None:
        """Count one row of results.csv."""
        status = str(row["status"])
        facts = {
            status: True,
            "graded": status == "ok" and is_graded(row),
            "corrected": status == "ok" and row.get("edited"),
            "flagged": row.get("mark") == "flagged",
            "settled": row.get("reading") == "settled",
            "rejected": row.get("rejected"),
        }
        self.total += 1
        self.counts.update(name for name, holds in facts.items() if holds)
        if is_graded(row):
            self.graders.add(str(row.get("grader") or ""))
        if status == "ungradable":
            faults = str(row.get("quality") or "too poor").split("; ")  # the worst comes first
            self.reasons[str(row.get("rejected") or faults[0])] += 1
        if status == "ok":
            for column in _COUNTED_IF_MEASURED:
                self.kinds[column][str(row.get(column) or "")] += 1
            for column, values in self.values.items():
                if isinstance(value := row.get(column), float):
                    values.append(value)
