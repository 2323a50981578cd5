import shutil
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image
from sheets import read_table

import napari_vesselcrf as vc

VESSELCRF = [sys.executable, "-m", "napari_vesselcrf"]


def rows(folder):
    return read_table(folder / "results.csv", "file")


def contents(folder):
    files = (p for p in folder.rglob("*.*") if p.suffix not in (".sqlite", ".partial", ".lock"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def wait_for_masks(folder, count):
    deadline = time.monotonic() + 120
    while len(list(folder.glob("*_vessels.png"))) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def cohort(fundus, tmp_path_factory):
    """A folder of good and bad inputs, and the outputs of an undisturbed run over it."""
    root = tmp_path_factory.mktemp("cohort")
    (root / "in" / "visit 2").mkdir(parents=True)
    names = ["a.png", "a.JPG", "visit 2/A.png", "é, =b.tif", *(f"{n}.jpg" for n in range(5))]
    for shift, name in enumerate(names):
        Image.fromarray(fundus[100 + 5 * shift : 520, :450]).save(root / "in" / name)
    (root / "in" / "empty.jpg").touch()
    (root / "in" / "notes.txt").write_text("not an input")
    Image.new("RGB", (300, 300)).save(root / "in" / "blank.png")
    finished = subprocess.run(
        [*VESSELCRF, "segment", root / "in", "--out", root / "out"], capture_output=True
    )
    assert finished.returncode == 1
    assert b"Traceback" not in finished.stderr
    return root


def test_every_input_has_one_row_and_its_own_files(cohort):
    table = {row["file"]: row for row in rows(cohort / "out")}
    assert len(table) == len(rows(cohort / "out")) == 11
    assert "empty" in table.pop("empty.jpg")["message"]
    assert "blank" in table.pop("blank.png")["message"]
    assert {row["status"] for row in table.values()} == {"ok"}
    masks = [
        vc.read_mask(cohort / "out" / f"{row['output']}_vessels.png") for row in table.values()
    ]
    assert len({mask.shape for mask in masks}) == 9
    page = (cohort / "out" / "overview.html").read_text(encoding="utf-8")
    assert page.index("empty.jpg") < page.index("<b>a.png")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "kill"])
def test_a_stopped_run_resumes_to_the_same_outputs(cohort, stop):
    out = cohort / f"stopped {stop}"
    arguments = [*VESSELCRF, "segment", cohort / "in", "--out", out]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as run:
        wait_for_masks(out, 4)
        run.send_signal(stop)
        assert b"Traceback" not in run.communicate(timeout=60)[1]  # the workers have gone too
    assert b"(0 unchanged)" not in subprocess.run(arguments, capture_output=True).stdout
    assert contents(out) == contents(cohort / "out")


def test_a_dead_worker_does_not_stop_the_run(cohort):
    out = cohort / "dead worker"
    with subprocess.Popen([*VESSELCRF, "segment", cohort / "in", "--out", out]) as run:
        wait_for_masks(out, 1)
        max(psutil.Process(run.pid).children(), key=lambda child: child.memory_info().rss).kill()
    assert contents(out) == contents(cohort / "out")


def test_a_dask_cluster_gives_the_same_outputs_though_a_worker_dies(cohort):
    from distributed import LocalCluster

    out = cohort / "cluster"
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        arguments = [
            "segment",
            cohort / "in",
            "--out",
            out,
            "--scheduler",
            cluster.scheduler_address,
        ]
        with subprocess.Popen([*VESSELCRF, *arguments]):
            wait_for_masks(out, 1)
            psutil.Process(cluster.workers[0].pid).kill()
    assert contents(out) == contents(cohort / "out")


def test_the_command_matches_the_library(fundus, fundus_file, tmp_path, command):
    options = ["--model", "paper", "--disc-diameter", 100, "--calibre", 7]
    assert command("segment", fundus_file, "--out", tmp_path, *options).exit_code == 0
    expected = vc.segment(fundus, model="paper", disc_diameter=100, calibre=7)
    np.testing.assert_array_equal(Image.open(tmp_path / "eye_vessels.png"), expected.vessels * 255)
    assert rows(tmp_path)[0]["disc_diameter_px"] == "100.0"


def test_only_changes_are_recomputed_and_earlier_rows_stay(fundus, fundus_file, tmp_path, command):
    def run(path, *options):
        return command("segment", path, "--out", tmp_path / "out", *options).stdout

    run(fundus_file)
    assert "1 unchanged" in run(fundus_file)
    assert "0 unchanged" in run(fundus_file, "--calibre", 8)
    Image.fromarray(fundus[:, ::-1]).save(fundus_file)
    assert "0 unchanged" in run(fundus_file, "--calibre", 8)
    run(shutil.copy(fundus_file, tmp_path))
    assert len({row["output"] for row in rows(tmp_path / "out")}) == 2


def test_a_corrected_case_is_never_overwritten(fundus_file, tmp_path, command):
    command("segment", fundus_file, "--out", tmp_path)
    path = tmp_path / "eye.vesselcrf"
    vc.write_case(path, vc.read_case(path).edited(note="checked"))
    before = path.read_bytes()
    command("segment", fundus_file, "--out", tmp_path, "--model", "paper")
    assert path.read_bytes() == before
    assert (rows(tmp_path)[0]["edited"], rows(tmp_path)[0]["note"]) == ("yes", "checked")


def test_a_table_gives_each_photograph_its_own_values(fundus_file, tmp_path, command):
    (tmp_path / "t.csv").write_text("File;Disc diameter px;um per px\nEYE.png;101,5;17,2\n")
    command("segment", fundus_file, "--out", tmp_path, "--measurements", tmp_path / "t.csv")
    assert (rows(tmp_path)[0]["disc_diameter_px"], rows(tmp_path)[0]["um_per_px"]) == (
        "101.5",
        "17.2",
    )


def test_a_tables_scale_stays_until_another_is_given(fundus_file, tmp_path, command):
    table, out = tmp_path / "t.csv", tmp_path / "out"

    def scale(*options):
        command("segment", fundus_file, "--out", out, *options)
        assert "" not in rows(out)[0]
        return rows(out)[0]["um_per_px"] if rows(out)[0]["scale_source"] == "given" else None

    table.write_text("file,um_per_px\neye.png,17.2\n")
    assert scale("--measurements", table, "--microns-per-pixel", 19) == "17.2"
    assert scale() == "17.2"
    assert scale("--microns-per-pixel", 16.5) == "16.5"
    table.write_text("file,um_per_px\neye.png,\n")
    assert scale("--measurements", table) is None
    assert scale() is None

    table.write_text("file,um_per_px\neye.png,0.017\n")
    with pytest.raises(vc.VesselError, match=r"t\.csv, row 'eye\.png'.*another unit"):
        scale("--measurements", table)
    with pytest.raises(vc.VesselError, match="another unit"):
        scale("--microns-per-pixel", 0.017)
    assert rows(out)[0]["status"] == "ok"


def test_a_rerun_still_tells_of_ungradable_photographs_and_of_copies(fundus_file, tmp_path):
    folder = fundus_file.parent
    shutil.copy(fundus_file, folder / "copy.png")
    image = cv2.imread(str(fundus_file))
    cv2.imwrite(str(folder / "hazy.png"), cv2.medianBlur(image, 61))
    arguments = [*VESSELCRF, "segment", folder, "--out", tmp_path / "out", "--workers", "1"]
    for unchanged in (0, 2):
        finished = subprocess.run(arguments, capture_output=True, text=True)
        assert finished.stdout.startswith(f"2 ok ({unchanged} unchanged), 1 ungradable, 0 failed")
        assert "copies of one photograph, and each has a row: copy.png" in finished.stderr


def test_bad_input_gets_one_line_and_no_traceback(fundus_file, tmp_path):
    arguments = ["segment", fundus_file, "--out", tmp_path, "--model", tmp_path / "absent.json"]
    finished = subprocess.run([*VESSELCRF, *arguments], capture_output=True, text=True)
    assert finished.returncode == 1
    assert (
        finished.stderr
        == "vesselcrf: Cannot read absent.json as a model: no such file or directory.\n"
    )


def test_a_moved_folder_keeps_its_rows_and_a_mistyped_path_does_not(fundus_file, tmp_path, command):
    out = tmp_path / "out"
    fundus_file.with_name("README").write_text("Visit 1")
    command("segment", fundus_file.parent, tmp_path / "typo.png", "--out", out)
    assert [row["status"] for row in rows(out)] == ["ok", "failed"]
    command("segment", fundus_file.parent.rename(tmp_path / "moved"), "--out", out)
    assert [(row["output"], row["status"]) for row in rows(out)] == [("eye", "ok")]


def test_a_name_or_a_scale_that_may_be_a_slip_is_refused(fundus_file, tmp_path, command):
    shutil.copy(fundus_file, fundus_file.with_name("007.png"))
    (tmp_path / "t.csv").write_text("File,µm/px\n7,18\ney.png,18\n", encoding="utf-8")
    with pytest.raises(vc.VesselError, match=r"no row for eye\.png, and its row 'ey\.png'"):
        command(
            "segment", fundus_file.parent, "--out", tmp_path, "--measurements", tmp_path / "t.csv"
        )
    with pytest.raises(vc.VesselError, match="implausible"):
        vc.analyse(fundus_file, microns_per_pixel=0.018)
    stages = []
    with pytest.raises(vc.VesselError, match="positive number"):
        vc.analyse(fundus_file, microns_per_pixel=-1, progress=lambda *stage: stages.append(stage))
    assert not stages
