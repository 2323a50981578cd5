"""Read back a table that the product wrote."""

from napari_vesselcrf.io.tables import column_name, read_cells


def read_table(path, key):
    header, lines = read_cells(path, [key])
    return [dict(zip(map(column_name, header), cells, strict=True)) for cells in lines]
