"""The panel beside other writers, other folders and its own stale masks."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from qtpy.QtWidgets import QFileDialog
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.review.corrections import Corrections


def rows(folder):
    return read_table(folder / "results.csv", "file")


def correct(path, note):
    vc.write_case(path, vc.read_case(path).corrected(Corrections(np.array([7]))).noting(note=note))


def test_flagging_keeps_what_another_process_saved_meanwhile(user, fundus_file, command, tmp_path):
    out = tmp_path / "out"
    command("segment", fundus_file, "--out", out)
    user.open(out)
    correct(out / "eye.vesselcrf", "theirs")
    user.press("Flag")
    (other,) = out.glob("eye.other-version-*")
    assert vc.read_case(other).corrections
    assert rows(out)[0]["mark"] == "flagged"
    assert other.name in rows(out)[0]["message"]
    assert other.name in user.panel.alert.text()


def test_a_results_folder_shows_its_own_case(user, fundus_file, command, tmp_path):
    first, second = fundus_file.parent / "vesselcrf-results", tmp_path / "B"
    for out, model in ((first, "network"), (second, "paper")):
        command("segment", fundus_file, "--out", out, "--model", model)
    correct(first / "eye.vesselcrf", "in the other folder")
    user.open(second)
    user.press("Done")
    (row,) = rows(second)
    assert (row["mark"], row["note"], row["model"].split()[0]) == ("done", "", "paper")


def test_a_flag_on_a_failure_reaches_the_table_and_the_unvisited_are_pending(user, crops, tmp_path):
    from skimage.data import coins

    for index, name in enumerate(("b.png", "c.png")):
        crops(tmp_path / "in" / name, index)
    Image.fromarray(coins()).save(tmp_path / "in" / "a.png")
    (tmp_path / "in" / "d.heic").write_bytes(b"\0" * 200)
    user.open(tmp_path / "in")
    assert "d.heic" in user.panel.alert.text()
    user.press("Flag")
    table = rows(tmp_path / "in" / "vesselcrf-results")
    assert [(row["status"], row["mark"]) for row in table] == [
        ("failed", "flagged"),
        ("pending", ""),
        ("pending", ""),
    ]
    assert "fundus" in table[0]["message"]


def test_dotted_names_get_different_cases(user, crops, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, __, name, *___: (name, ""))
    for index, name in enumerate(("1.2.3.4.5", "1.2.3.4.6")):
        user.open(crops(tmp_path / name, index))
        user.press("Save case")
    assert sorted(path.stem for path in tmp_path.glob("*.vesselcrf")) == ["1.2.3.4.5", "1.2.3.4.6"]


def test_an_estimated_diameter_is_not_kept_for_the_next_photograph(user, fundus, tmp_path):
    Image.fromarray(fundus[130:580, 260:620]).save(tmp_path / "no disc.png")
    Image.fromarray(fundus[130:580, 20:380]).save(tmp_path / "disc.png")
    user.open(tmp_path / "no disc.png")
    assert user.record.measurements.disc_source == "estimated"
    user.press("Keep for the next photograph (same camera)")
    user.open(tmp_path / "disc.png")
    assert user.record.measurements.disc_source == "proposed"


@pytest.mark.parametrize("way", ["export", "folder"])
def test_an_enlarged_field_is_segmented_before_it_is_measured(
    user, fundus, fundus_file, result, command, answer, tmp_path, way
):
    out = tmp_path / "out"
    vc.write_mask(tmp_path / "half.png", result.fov & (np.arange(706) < 400))
    command("segment", fundus_file, "--out", out, "--fov", tmp_path / "half.png")
    user.open(out)
    user.press("1  Open")
    user.press("Find again")
    expected = vc.measure(vc.analyse(fundus)).summary.values["density_field"]
    if way == "folder":
        user.press("Done")
        assert float(rows(out)[0]["density_field"]) == pytest.approx(expected, rel=0.02)
    else:
        report = answer(tmp_path / "report.html")
        user.press("Export report…")
        shown = user.session.findings.measures.summary
        assert shown.values["density_field"] == pytest.approx(expected, rel=0.02)
        assert f"<td>{shown.text('density_field')}</td>" in report.read_text("utf-8")
        user.press("Undo")
        assert not user.session.case.fov[:, 400:].any()


def test_a_disc_of_half_the_size_is_named_in_every_step(segmented):
    segmented.press("2  Measure")
    segmented.press("Draw disc diameter")
    segmented.drag((320, 88), (320, 138))
    for step in ("2  Measure", "5  Results"):
        segmented.press(step)
        assert segmented.panel.warnings.isVisible()
        assert "disagrees with the disc in view" in segmented.panel.warnings.text()


@pytest.mark.parametrize("last_line", ["", "panel.session.open_sample()"])
def test_a_script_may_end_with_the_panel_open(tmp_path, last_line):
    script = "import napari; from napari_vesselcrf.gui.plugin import show_panel\n"
    script += f"panel = show_panel(napari.Viewer())\n{last_line}"
    private = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    finished = subprocess.run([sys.executable, "-c", script], env=private, capture_output=True)
    assert finished.returncode == 0, finished.stderr
