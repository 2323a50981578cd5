"""A list of doubts whose rows stay where they are while a person works through it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from napari_vesselcrf.review.decisions import Decision
from napari_vesselcrf.review.doubts import Doubt

OUTCOMES = {"repaired": "✓ changed", "dismissed": "✓ kept"}


class Item(NamedTuple):
    """One row."""

    doubt: Doubt
    is_open: bool

    def outcome(self, decisions: Sequence[Decision], disc_diameter: float) -> str:
        """Of a closed row. An answer to another doubt, or an Undo, can close it too."""
        answers = [d.action for d in decisions if self.doubt.is_at(d, disc_diameter)]
        return OUTCOMES[answers[-1]] if answers else "No longer in doubt"


@dataclass(frozen=True)
class Checklist:
    """A doubt that is settled keeps its row, and a new one joins at the end."""

    items: tuple[Item, ...] = ()

    def updated(self, doubts: Sequence[Doubt], disc_diameter: float) -> "Checklist":
        """With exactly these doubts open."""
        new, items = list(doubts), []
        for old, _ in self.items:
            same = next((doubt for doubt in new if doubt.is_at(old, disc_diameter)), None)
            items.append(Item(same or old, same is not None))
            if same:
                new.remove(same)
        return Checklist((*items, *(Item(doubt, True) for doubt in new)))

    @property
    def open(self) -> list[Doubt]:
        """Those still to be decided."""
        return [doubt for doubt, is_open in self.items if is_open]

    def next_open(self, after: int | None = None, direction: int = 1) -> int | None:
        """The nearest open row past ``after``, going round the ends."""
        start = min(direction, 0) if after is None else after + direction
        rows = ((start + direction * n) % len(self.items) for n in range(len(self.items)))
        return next((row for row in rows if self.items[row].is_open), None)
