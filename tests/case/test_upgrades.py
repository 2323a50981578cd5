"""Files that a release wrote. Never regenerate them."""

import numpy as np
import pytest

import napari_vesselcrf as vc


def test_a_version_1_file_still_opens(released):
    case = vc.read_case(released / "embedded.vesselcrf")
    assert (case.record.grader, case.record.mark) == ("Grader A", "flagged")
    assert case.record.measurements.disc_diameter == 40
    assert case.record.overrides.line_window == 7
    assert [caliper.name for caliper in case.record.calipers] == ["Upper vein"]
    assert [decision.action for decision in case.record.decisions] == ["dismissed"]
    assert (case.corrections.vessel.size, case.corrections.background.size) == (10, 20)
    assert case.vessels.shape == case.photograph.pixels.shape[:2] == (160, 160)
    assert "excluded" in vc.measure(case).classes


def test_a_corrected_case_opens_whole_and_saves_again(released):
    path = released / "results" / "corrected.vesselcrf"
    case = vc.read_case(path)
    np.testing.assert_array_equal(
        case.vessels, vc.read_mask(path.with_name("corrected_vessels.png"))
    )
    assert (case.record.note, case.stale) == ("checked", "")
    assert vc.write_case(path, case.noting(mark="flagged")) is None
    assert vc.read_case(path).record == case.noting(mark="flagged").record


@pytest.mark.parametrize(
    ("name", "stale"),
    [
        ("disc_redrawn", "the disc diameter"),
        ("field_enlarged", "the field of view"),
        ("field_trimmed", ""),
    ],
)
def test_a_mask_that_was_stale_when_saved_is_known(released, name, stale):
    assert vc.read_case(released / f"{name}.vesselcrf").stale == stale
