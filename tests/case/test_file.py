import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import napari_vesselcrf as vc

VERSION_1 = Path(__file__).parents[1] / "data" / "0.1" / "embedded.vesselcrf"


@pytest.fixture
def saved(case, tmp_path):
    vc.write_case(tmp_path / "eye.vesselcrf", case)
    return tmp_path / "eye.vesselcrf"


def test_a_case_reopens_whole(case, saved):
    reopened = vc.read_case(saved)
    assert reopened.record == case.record
    for name in ("vessels", "segmented", "fov"):
        np.testing.assert_array_equal(getattr(reopened, name), getattr(case, name))
    np.testing.assert_array_equal(reopened.corrections.background, case.corrections.background)
    assert vc.measure(reopened).summary == vc.measure(case).summary


def test_a_moved_photograph_can_be_relocated_and_a_changed_one_is_noticed(case, saved, fundus_file):
    moved = fundus_file.rename(fundus_file.with_name("renamed.png"))
    with pytest.raises(vc.VesselError, match="has moved"):
        vc.read_case(saved)
    assert vc.read_case(saved, moved).record == case.record
    vc.write_mask(fundus_file, case.fov)
    with pytest.raises(vc.VesselError, match="has changed"):
        vc.read_case(saved)


@pytest.mark.parametrize("cause", ["damaged", "newer"])
def test_an_unreadable_case_is_explained_and_left_untouched(case, saved, cause):
    if cause == "damaged":
        saved.write_bytes(saved.read_bytes()[:-500])
    else:
        with zipfile.ZipFile(saved, "w") as archive:
            archive.writestr("case.json", json.dumps({"version": 99}))
    before = saved.read_bytes()
    for action in (lambda: vc.read_case(saved), lambda: vc.write_case(saved, case)):
        with pytest.raises(vc.VesselError, match=cause):
            action()
    assert saved.read_bytes() == before


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(place=st.floats(0, 1) | st.floats(0.99, 1), value=st.integers(0, 255))
def test_damaged_bytes_give_the_same_case_or_our_error(tmp_path, place, value):
    content = bytearray(VERSION_1.read_bytes())
    content[int(place * (len(content) - 1))] = value
    (tmp_path / "damaged.vesselcrf").write_bytes(content)
    try:
        case = vc.read_case(tmp_path / "damaged.vesselcrf")
    except vc.VesselError as error:
        assert "\n" not in str(error)
    else:
        np.testing.assert_array_equal(case.vessels, vc.read_case(VERSION_1).vessels)


def test_a_kill_in_the_middle_of_a_save_loses_nothing(case, saved):
    script = """
import sys, time, zipfile, napari_vesselcrf as vc
write = zipfile.ZipFile.writestr
def write_then_stall(archive, *args):
    write(archive, *args)
    archive.fp.flush()
    print("writing", flush=True)
    time.sleep(60)
zipfile.ZipFile.writestr = write_then_stall
vc.write_case(sys.argv[1], vc.read_case(sys.argv[1]).noting(note="later"))
"""
    with subprocess.Popen([sys.executable, "-c", script, saved], stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline().strip() == b"writing"
        saver.kill()
    assert vc.read_case(saved).record == case.record
