"""Rewrite the table in docs/measures.md from the measures' own definitions."""

import re
from pathlib import Path

from napari_vesselcrf.morphometry.catalogue import MEASURES

PAGE = Path(__file__).parents[1] / "docs" / "measures.md"
HEADER = "| Column | Measure | Definition |\n|---|---|---|\n"

if __name__ == "__main__":
    rows = "".join(f"| `{m.column}` | {m.title} | {m.definition} |\n" for m in MEASURES)
    text = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(
        re.sub(rf"{re.escape(HEADER)}(\|.*\n)*", lambda _: HEADER + rows, text), "utf-8"
    )
