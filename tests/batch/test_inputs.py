import os
import sys

import numpy as np
import pytest
from pydicom import uid
from savers import dicom, save_dicom_document
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.batch.inputs import find_inputs

PIXELS = np.zeros((64, 64, 3), np.uint8)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("some text")


def search(*paths):
    said = []
    return sorted(find_inputs(paths, say=said.append).values()), " ".join(said)


def test_an_archives_pictures_are_found_and_the_rest_is_named(tmp_path):
    pictures = ["1.2.3.4.OP", "IM1", "bare.img", "cut.dcm", "x.dic"]
    for name in pictures:
        dicom()(tmp_path / name, PIXELS)
    (tmp_path / "bare.img").write_bytes((tmp_path / "IM1").read_bytes()[132:])
    (tmp_path / "cut.dcm").write_bytes((tmp_path / "IM1").read_bytes()[:350])
    save_dicom_document(tmp_path / "letter.dcm")
    save_dicom_document(tmp_path / "SR1", uid.BasicTextSRStorage)
    (tmp_path / "DOC1").write_bytes(b"%PDF-1.7\n\0")
    touch(tmp_path, "phone.HEIC", "README", ".DS_Store")
    labels, said = search(tmp_path)
    assert labels == pictures
    assert "SR1, letter.dcm (DICOM with no picture" in said
    assert "phone.HEIC (this format is not read" in said
    assert "DOC1, README (not a photograph)" in said
    assert "DS_Store" not in said
    assert search(tmp_path / "IM1", tmp_path / "letter.dcm")[0] == ["IM1"]


def test_an_empty_search_says_what_was_there(tmp_path):
    touch(tmp_path, "phone.heic")
    with pytest.raises(vc.VesselError, match=r"no photographs .* Passed over phone\.heic"):
        find_inputs([tmp_path])


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_links_are_followed_once(tmp_path):
    touch(tmp_path, "in/real/a.png", "elsewhere/b.png", "beside.png")
    links = {"alias": "real", "far": "../elsewhere", "real/loop": "..", "up": "..", "gone": "no"}
    for name, target in (links | {"self.png": "self.png"}).items():
        (tmp_path / "in" / name).symlink_to(target)
    labels, said = search(tmp_path / "in")
    assert labels == ["far/b.png", "real/a.png", "self.png"]
    assert "gone (a broken link)" in said
    assert "up (a link to a folder above" in said


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch):
    def scandir(path, original=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return original(path)

    touch(tmp_path, "a.png", "locked/b.png")
    monkeypatch.setattr(os, "scandir", scandir)  # permissions would not stop root
    assert search(tmp_path) == (
        ["a.png"],
        "Passed over locked (cannot be read: permission denied).",
    )


def test_our_outputs_are_not_inputs(tmp_path):
    ours = ["ledger.sqlite", "a_vessels.png", "a_classes.png", "thumbnails/a.jpg", "results.csv"]
    touch(tmp_path, "a.png", "theirs/b_classes.png", *ours)
    assert search(tmp_path) == (["a.png", "theirs/b_classes.png"], "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_latin_1_names_get_legible_labels(tmp_path):
    touch(tmp_path, os.fsdecode(b"\xe9t\xe9/\xe0.png"), os.fsdecode(b"\xe8.txt"))
    assert search(tmp_path) == (["été/à.png"], "Passed over è.txt (not a photograph).")


def test_the_command_prints_what_it_leaves_and_succeeds(fundus_file, tmp_path, command):
    save_dicom_document(fundus_file.with_name("letter.dcm"))
    (table := tmp_path / "t.csv").write_text("file,µm/pixel,age\neye,17.5,60\n", encoding="utf-8")
    run = command("segment", fundus_file.parent, "--out", tmp_path / "out", "--measurements", table)
    assert run.exit_code == 0
    assert "letter.dcm" in run.stderr
    assert "'age'" in run.stderr
    (row,) = read_table(tmp_path / "out" / "results.csv", "file")
    assert row["um_per_px"] == "17.5"
