import io

import pytest
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.io.tables import number, write_table


@pytest.mark.parametrize(
    "text",
    [
        "file,calibre_px\nan eye.jpg,21.5\n",
        "\ufeffFile;Calibre px\r\n;\r\nan eye.jpg;21,5\r\n;\r\n",
        'Cohort 3\n\nFILE, CALIBRE_PX,\n"an eye.jpg", "21,5",\n',
        "sep=;\nfile;calibre_px\nan eye.jpg ; 21.5",
        "file\tcalibre_px\nan eye.jpg\t21,5\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    (row,) = read_table(tmp_path / "table.csv", "file")
    assert (row["file"], number(row, "calibre_px")) == ("an eye.jpg", 21.5)


@pytest.mark.parametrize(
    ("cell", "cause"), [("1,234", "decimal comma or"), ("wide", "not a number")]
)
def test_doubtful_numbers_are_not_guessed(cell, cause):
    with pytest.raises(vc.VesselError, match=cause):
        number({"disc": cell}, "disc")


def test_text_never_becomes_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["note", "x"], [{"note": "=1+1", "x": -2.5}])
    assert io.StringIO((tmp_path / "t.csv").read_text()).readlines()[1].strip() == "'=1+1,-2.5"
    assert read_table(tmp_path / "t.csv", "note") == [{"note": "=1+1", "x": "-2.5"}]
