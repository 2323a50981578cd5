import pytest
from sheets import read_table

import napari_vesselcrf as vc


@pytest.mark.parametrize(
    ("option", "value", "column", "words"),
    [
        ("--disc-diameter", 50, "disc_diameter_px", "given disc diameter, 50 px"),
        ("--disc-diameter", 200, "disc_diameter_px", "given disc diameter, 200 px"),
        ("--microns-per-pixel", 6, "um_per_px", "scale of 6 µm/px"),
    ],
)
def test_a_value_that_the_photograph_contradicts_wins_and_is_named(
    fundus_file, tmp_path, command, option, value, column, words
):
    said = command("segment", fundus_file, "--out", tmp_path, "--report", option, value).stderr
    (row,) = read_table(tmp_path / "results.csv", "file")
    assert (row["status"], float(row[column])) == ("ok", value)
    for text in (row["message"], said, (tmp_path / "eye_report.html").read_text("utf-8")):
        assert words in text
        assert "disagrees" in text


def test_values_that_fit_say_nothing(fundus):
    assert vc.analyse(fundus, disc_diameter=108, microns_per_pixel=16).warnings == []


def test_a_disc_drawn_elsewhere_is_named(case):
    measured = case.record.measurements.with_disc_line(((350, 300), (350, 400)))
    assert "lies elsewhere" in case.edited(measurements=measured).warnings[0]
