from napari_vesselcrf.model.estimators import read_estimators


def test_calibration_fits_lines_that_grow_with_the_photograph(folders, tmp_path, command):
    output = command("calibrate", *folders, "--per-set", 1, "--out", tmp_path / "lines.json").stdout
    assert "R²" in output
    estimators = read_estimators(tmp_path / "lines.json")
    assert all(line.slope > 0 for line in estimators.lines.values())
