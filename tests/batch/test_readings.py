"""Several people read one folder, through the functions that the panel saves with."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.batch.ledger import open_ledger
from napari_vesselcrf.batch.readings import shelf_name
from napari_vesselcrf.batch.summaries import write_summaries
from napari_vesselcrf.gui import storage
from napari_vesselcrf.model.file import load_models
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.study.listing import list_disputes, list_folder, list_regrading
from napari_vesselcrf.study.regrading import plan_regrading

pytestmark = pytest.mark.usefixtures("in_one_process")


@pytest.fixture
def out(crops, command, tmp_path):
    crops(tmp_path / "in" / "eye.png")
    command("segment", tmp_path / "in", "--out", tmp_path / "out", "--microns-per-pixel", 17)
    return tmp_path / "out"


def grade(out, grader, pixel, home=None, **changes):
    opener = storage.open_masked if home else storage.open_source
    home = home or out / "eye.vesselcrf"
    found = opener(out.parent / "in" / "eye.png", home, None, load_models()).case
    case = found.corrected(Corrections(np.array([pixel])))
    storage.save(case.noting(grader=grader, mark="done", **changes), home, None, load_models())
    with open_ledger(out) as ledger:
        write_summaries(ledger)
    return found


def readings(out):
    table = read_table(out / "readings.csv", "file")
    return [(row["grader"], row["round"], row["reading"], row["in_results"]) for row in table]


def painted(out, grader, number=1):
    path = out / "readings" / shelf_name(grader, number) / "eye.vesselcrf"
    return vc.read_case(path).corrections.vessel.tolist()


def test_nobody_replaces_another_graders_reading(out, command):
    for grader, pixel in (("Ann", 1), ("ann ", 2), ("../Bo", 3), ("Ann", 4)):
        grade(out, grader, pixel)
    expected = [
        ("", "", "automatic", "no"),
        ("../Bo", "1", "revised", "no"),
        ("ann", "1", "first", "no"),
        ("Ann", "2", "revised", "yes"),
    ]
    assert readings(out) == expected
    assert (painted(out, "Ann"), painted(out, "../Bo")) == ([1, 2], [1, 2, 3])
    (out / "ledger.sqlite").unlink()
    command("segment", out.parent / "in", "--out", out)
    assert readings(out) == expected


def test_a_case_saved_from_the_library_is_a_reading_too(out):
    path = out / "eye.vesselcrf"
    case = vc.read_case(path).corrected(Corrections(np.array([1]))).noting(grader="Ann")
    vc.write_case(path, case)
    grade(out, "Bo", 2)
    assert (painted(out, "Ann"), painted(out, "Bo")) == ([1], [1, 2])


def test_a_masked_round_starts_from_the_runs_own_result_and_leaves_the_results(out, command):
    grade(out, "Ann", 1, note="hers")
    before = (out / "results.csv").read_bytes()
    shelf = Path(command("regrade", out, "--grader", "Ann").stdout.strip())
    assert list_regrading(shelf).marks == [""]
    start = grade(out, "Ann", 2, shelf / "eye.vesselcrf", rejected="blurred")
    assert not start.record.holds_work
    assert start.record.microns_per_pixel == 17
    assert (out / "results.csv").read_bytes() == before
    assert readings(out)[1:] == [("Ann", "1", "first", "yes"), ("Ann", "2", "masked", "no")]
    assert (painted(out, "Ann"), painted(out, "Ann", 2)) == ([1], [2])
    assert "gradable" in list_disputes(out).disputes["eye"].extent
    methods = (out / "methods.txt").read_text("utf-8")
    assert "1 further reading was made masked to all others, 1 of them by a grader" in methods
    assert plan_regrading(out, "ann").name == "ann-3"
    for grader, home in (("Bo", shelf), ("Ann", out / "readings" / "ann-1")):
        with pytest.raises(vc.VesselError, match="record of a reading"):
            grade(out, grader, 3, home / "eye.vesselcrf")


def test_a_reading_is_not_taken_for_one_of_another_photograph_under_its_name(out, crops, command):
    home = plan_regrading(out, "Ann") / "eye.vesselcrf"
    grade(out, "Ann", 1, home)
    crops(out.parent / "in" / "eye.png", 5)
    for _ in range(2):
        command("segment", out.parent / "in", "--out", out)
        assert readings(out) == [("", "", "automatic", "yes")]
    assert home.exists()


def test_a_share_follows_its_seed_and_an_unfinished_round_goes_on(command, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(50):
        (tmp_path / "in" / f"{number}.png").write_text(str(number))

    out = list_folder(tmp_path / "in", tmp_path / "out").folder

    def drawn(grader, percent, seed):
        return [e.label for e in list_regrading(plan_regrading(out, grader, percent, seed)).entries]

    assert len(drawn("Ann", 14, 1)) == 7
    assert drawn("Ann", 14, 1) == drawn("Bo", 14, 1) == drawn("Bo", 50, 1)[:7] != drawn("Cy", 14, 2)
    assert [path.name for path in out.glob("readings/ann*")] == ["ann-1"]
    with pytest.raises(vc.VesselError, match="above 0"):
        command("regrade", out, "--grader", "Ann", "--percent", 0)


def test_a_case_on_its_own_keeps_the_last_graders_reading_beside_it(out, tmp_path):
    path = Path(shutil.copy(out / "eye.vesselcrf", tmp_path / "in"))
    for grader in ("Ann", "Ann", "Bo"):
        said = storage.save(vc.read_case(path).edited(grader=grader), path, None, load_models())
    (other,) = path.parent.glob("eye.other-version-*")
    assert vc.read_case(other).record.grader == "Ann"
    assert other.name in said[0]


def test_a_graders_work_from_release_0_1_outlives_the_next_graders(released):
    out = released / "results"
    path = out / "corrected.vesselcrf"
    before = vc.read_case(path)
    storage.save(before.noting(grader="Next", note=""), path, None, load_models())
    kept = out / "readings" / shelf_name(before.record.grader, 1) / path.name
    assert vc.read_case(kept).record == before.record
