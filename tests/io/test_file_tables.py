import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.io.file_tables import rows_for_files


@pytest.fixture
def match(tmp_path):
    def cells_and_sentences(text, labels=("a.png",)):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        files, said = {tmp_path.resolve() / "in" / label: label for label in labels}, []
        columns = ["disc_diameter", "um_per_px"]
        rows = rows_for_files(tmp_path / "t.csv", "file", columns, files, said.append)
        return {files[file]: list(row.items())[1:] for file, row in rows.items()}, " ".join(said)

    return cells_and_sentences


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("file,µm/pixel", "um_per_px"),
        ("Image,Microns per pixel", "um_per_px"),
        ("File name,Scale (μm/px)", "um_per_px"),
        ("file,disc_diameter_px", "disc_diameter"),
        ("file,Disk diameter (pixels)", "disc_diameter"),
    ],
)
def test_columns_as_people_spell_them(match, header, column):
    assert match(f"{header}\na.png,18\n") == ({"a.png": [(column, "18")]}, "")


def test_rows_name_files_by_label_name_stem_or_path(match):
    labels = ["a.png", "2/a.png", "2/É.png", "007.png", "3/c.png"]
    cells, said = match("file,µm/px\na.png,1\n2\\A.png,2\né,3\n7,4\nin/3/c.png,5\n", labels)
    assert ([cells[label][0][1] for label in labels], said) == (list("12345"), "")


def test_whatever_goes_unused_is_named(match):
    _, said = match("file,µm/px,Disc (mm),,empty\na.png,18,1.8,x,\ngone.png,18\n,17\n")
    assert "not used: 'Disc (mm)', number 4." in said
    assert "not used: 'gone.png', one with no name." in said
    assert "no row for 1: b.png" in match("file,µm/px\na,18\n", ["a.png", "b.png"])[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,scale\nb,18", "needs at least one of the columns"),
        ("file,µm/px\nc,18", "No row .* it has 'c'"),
        ("file,µm/px\na,18", "not unique"),
        ("file,µm/px\nb\0,18", "No row"),
        ("file;µm/px;disc_diameter\nb;6,5;1.250", "'1.250' could separate thousands"),
        ("file,µm/px\nb,18\nb.png,19", "not unique"),
        ("file,µm/px\nb,18\n1/aa.png,19", "no row for 1/a.png, and its row '1/aa.png'"),
        ("file,µm/px,microns per pixel\nb,18,19", "two columns for um_per_px"),
    ],
)
def test_doubtful_tables_are_refused(match, text, cause):
    with pytest.raises(vc.VesselError, match=cause):
        match(text, ["1/a.png", "2/a.png", "b.png"])
