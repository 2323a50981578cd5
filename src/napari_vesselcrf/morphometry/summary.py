"""One photograph's measures. What cannot be measured is None, with the reason."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from napari_vesselcrf.morphometry.catalogue import MEASURES, Value
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina

_SD_COLUMNS = {measure.sd_of: measure.column for measure in MEASURES if measure.sd_of}


@dataclass(frozen=True)
class Summary:
    """Both are keyed by column. ``reasons`` has exactly the values that are None."""

    values: dict[str, Value | None]
    reasons: dict[str, str]

    @classmethod
    def of(cls, retina: Retina) -> Self:
        """Take every measure."""
        values: dict[str, Value | None] = {}
        reasons = {}
        for measure in MEASURES:
            try:
                values[measure.column] = measure.function(retina)
            except NotMeasured as reason:
                values[measure.column], reasons[measure.column] = None, str(reason)
        return cls(values, reasons)

    @classmethod
    def withheld(cls, reason: str) -> Self:
        """No measure, all for one reason."""
        columns = [measure.column for measure in MEASURES]
        return cls(dict.fromkeys(columns), dict.fromkeys(columns, reason))

    def text(self, column: str) -> str:
        """A figure for people, with its error bar; or the reason that there is none."""
        if column in self.reasons:
            return self.reasons[column]
        return readable(self.values[column], self.values.get(_SD_COLUMNS.get(column, "")))

    def lines(self) -> list[tuple[str, str, str]]:
        """The column, the title and the text of each figure."""
        return [line for lines in self.groups().values() for line in lines]

    def groups(self) -> dict[str, list[tuple[str, str, str]]]:
        """The ``lines`` under each heading, the most used first."""
        groups: dict[str, list[tuple[str, str, str]]] = {}
        for m in MEASURES:
            if not m.sd_of:
                groups.setdefault(m.group, []).append((m.column, m.title, self.text(m.column)))
        return groups

    def explanation(self) -> str:
        """Each reason once, after the columns that it empties."""
        if len(self.reasons) == len(self.values) and len(set(self.reasons.values())) == 1:
            return next(iter(self.reasons.values()))
        return explained({c: r for c, r in self.reasons.items() if c not in _SD_COLUMNS.values()})


def explained(reasons: Mapping[str, str]) -> str:
    """Each of the columns' reasons once, after the columns that have it."""
    columns = defaultdict(list)
    for column, reason in reasons.items():
        columns[reason].append(column)
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in columns.items())


def readable(value: object, sd: object = None) -> str:
    """A figure for people, with no more digits than it deserves."""
    if not isinstance(value, float):
        return "" if value is None else str(value)
    digits = 3 if abs(value) < 2 else 2 if abs(value) < 10 else 1
    return f"{value:.{digits}f}" + (f" ± {sd:.{digits}f}" if isinstance(sd, float) else "")
