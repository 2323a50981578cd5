"""The data dictionary: a row for every column of a folder's tables."""

from collections.abc import Iterator, Mapping, Sequence

from napari_vesselcrf.export.columns import Column
from napari_vesselcrf.export.rows import Row

DICTIONARY_COLUMNS = ("table", "column", "title", "unit", "region", "definition")


def dictionary_rows(tables: Mapping[str, Sequence[Column]]) -> Iterator[Row]:
    """A column that means the same in several ``tables`` has one row, which names them all."""
    homes: dict[Column, list[str]] = {}
    for table, columns in tables.items():
        for column in columns:
            homes.setdefault(column, []).append(table)
    for column, names in homes.items():
        yield {
            **vars(column),
            "table": ", ".join(names),
            "column": column.name,
            "definition": column.definition.replace("`", ""),
        }
