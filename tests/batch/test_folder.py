from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.batch import job, run

pytestmark = pytest.mark.usefixtures("in_one_process")


def rows(folder):
    return read_table(folder / "results.csv", "file")


@pytest.fixture
def photograph(crops, tmp_path):
    return crops(tmp_path / "in" / "e01.png")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("name", ["results.csv", "results.xlsx"])
def test_a_users_own_table_stops_the_run(photograph, out, command, name):
    (out / name).write_text("patient,age\n")
    with pytest.raises(vc.VesselError, match=f"{name} that vesselcrf did not write"):
        command("segment", photograph, "--out", out)
    assert [path.name for path in out.iterdir()] == [name]
    assert (out / name).read_text() == "patient,age\n"


def test_a_users_own_mask_is_left_where_it_is(photograph, out, command):
    (out / "E01_vessels.png").write_bytes(b"drawn by hand")
    command("segment", photograph, "--out", out)
    assert (out / "E01_vessels.png").read_bytes() == b"drawn by hand"
    assert vc.read_mask(out / f"{rows(out)[0]['output']}_vessels.png").any()


@pytest.mark.parametrize("name", ["results.csv", "e01_vessels.png"])
def test_an_output_that_the_user_changed_is_renamed_not_replaced(photograph, out, command, name):
    command("segment", photograph, "--out", out)
    (out / name).write_bytes(b"changed")
    command("segment", photograph, "--out", out, "--model", "paper")
    assert [path.read_bytes() for path in out.glob("other-version-*")] == [b"changed"]


def test_a_failed_rerun_leaves_no_old_result(photograph, out, command):
    command("segment", photograph, "--out", out, "--report")
    command("segment", photograph, "--out", out, "--disc-diameter", 5)
    assert rows(out)[0]["status"] == "failed"
    assert list(out.rglob("e01*")) == []


@pytest.mark.parametrize("role", ["anatomy", "classes", "guide"])
def test_a_change_of_any_model_is_recomputed(photograph, out, command, monkeypatch, role):
    from napari_vesselcrf.model import file

    command("segment", photograph, "--out", out)
    models = file.load_models()
    other = replace(models, **{role: getattr(models, role).model_copy(update={"name": "newer"})})
    monkeypatch.setattr(file, "_set", lambda: other)
    assert "0 unchanged" in command("segment", photograph, "--out", out).stdout


def test_a_save_during_the_job_wins(photograph, out, command, monkeypatch):
    def do_then_save(work):
        outcome, path = job.do_job(work), out / "e01.vesselcrf"
        monkeypatch.setattr(run, "do_job", job.do_job)
        vc.write_case(path, vc.read_case(path).edited(note="meanwhile"))
        return outcome

    command("segment", photograph, "--out", out)
    monkeypatch.setattr(run, "do_job", do_then_save)
    command("segment", photograph, "--out", out, "--model", "paper")
    assert (rows(out)[0]["note"], rows(out)[0]["model"].split()[0]) == ("meanwhile", "network")
    assert len(list(out.glob("*.vesselcrf"))) == 1


def test_no_old_row_is_on_show_while_its_files_change(photograph, out, command, monkeypatch):
    seen, publish = [], run.publish
    command("segment", photograph, "--out", out)
    monkeypatch.setattr(run, "publish", lambda *a, **k: (publish(*a, **k), seen.extend(rows(out))))
    command("segment", photograph, "--out", out, "--model", "paper")
    assert [row["status"] for row in seen] == ["pending"]


def test_a_table_open_in_excel_says_what_to_do(photograph, out, command, monkeypatch):
    def replace_unless_open(path, target, real=Path.replace):
        if Path(target).name == "results.csv":
            raise PermissionError(13, "Permission denied")
        return real(path, target)

    command("segment", photograph, "--out", out)
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    with pytest.raises(vc.VesselError, match=r"results\.csv.*open in Excel.*close it"):
        command("segment", photograph, "--out", out, "--model", "paper")
    assert list(out.glob(".*.partial")) == []


def test_a_damaged_ledger_says_what_to_do_and_that_works(photograph, out, command):
    command("segment", photograph, "--out", out)
    vc.write_case(out / "e01.vesselcrf", vc.read_case(out / "e01.vesselcrf").edited(note="mine"))
    (out / "ledger.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(vc.VesselError, match=r"is damaged.*Delete it"):
        command("segment", photograph, "--out", out)
    (out / "ledger.sqlite").unlink()
    command("segment", photograph, "--out", out)
    assert [(row["output"], row["note"]) for row in rows(out)] == [("e01", "mine")]


def test_a_folder_from_release_0_1_keeps_its_rows_and_its_work(released, command):
    out = released / "results"
    before, mask = rows(out), vc.read_mask(out / "corrected_vessels.png")
    command("segment", released / "photographs" / "automatic.jpg", "--out", out)
    assert rows(out)[1].items() >= before[1].items()
    command("segment", (released / "photographs").rename(released / "renamed"), "--out", out)
    cells = [(row["output"], row["status"], row["note"], row["mark"]) for row in rows(out)]
    assert cells == [("automatic", "ok", "", ""), ("corrected", "ok", "checked", "done")]
    np.testing.assert_array_equal(vc.read_mask(out / "corrected_vessels.png"), mask)
    assert list(out.rglob("*other-version*")) == []
