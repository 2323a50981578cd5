from dataclasses import replace

import numpy as np
import pytest
from phantoms import drawn_vessels, spokes

import napari_vesselcrf as vc
from napari_vesselcrf.case.sites import sites_of
from napari_vesselcrf.morphometry.regions import radii
from napari_vesselcrf.morphometry.trunks import SiteEdit

ARTERIES, VEINS = (12, 14, 11, 13, 10, 15), (18, 16, 20, 17, 19, 15)
DIAMETER = 220


@pytest.fixture(scope="module")
def measures():
    """One artery runs to the right, and widens from 12 to 16 px at 1.35 DD."""
    case, wider = (spokes((first, *ARTERIES[1:]), VEINS) for first in (12, 16))
    far = np.indices(case.fov.shape)[1] > case.fov.shape[1] / 2 + 1.35 * DIAMETER
    pixels = np.where(far[..., None], wider.photograph.pixels, case.photograph.pixels)
    return vc.measure(replace(case, photograph=replace(case.photograph, pixels=pixels)))


def on_the_right(measures, *distances):
    centre = measures.retina.disc.centre
    site = max((s for s in sites_of(measures) if "A" in s.number), key=lambda s: s.ends[1, 1])
    return site, np.add(centre, np.outer(distances, [0, DIAMETER]))


def test_vessels_are_numbered_clockwise_with_their_widths_edges_and_profiles(measures):
    sites = sites_of(measures)
    assert [site.number for site in sites] == [f"{k}{n}" for k in "AV" for n in range(1, 7)]
    assert [s.trunk.width for s in sites[6:]] == pytest.approx([15, 18, 16, 20, 17, 19], rel=0.04)
    vein = sites[9]
    outward = vein.trunk.heading
    across = (vein.edges - measures.retina.disc.centre) @ (outward[::-1] * [1, -1])
    assert np.abs(across) == pytest.approx(10, abs=1.2)
    profile = vein.profile(measures.case.photograph.pixels)
    dark = profile.positions[profile.profile < 95]
    assert (dark.min(), dark.max()) == pytest.approx((-10, 10), abs=1)


def test_a_moved_site_is_measured_there_until_it_is_reset(measures):
    site, ends = on_the_right(measures, 1.45, 1.7)
    moved = vc.measure(site.moved_in(measures.case, ends + np.array([6, 0])), measures)
    there, nearer = on_the_right(moved, 0.8, 1.2)
    assert (there.number, there.moved, site.moved) == (site.number, True, False)
    assert there.trunk.width == pytest.approx(16, rel=0.04)
    assert radii(there.ends, moved.retina.disc) == pytest.approx([1.45, 1.7], abs=0.05)
    assert moved.summary.values["crae_px"] > 1.02 * measures.summary.values["crae_px"]
    again = there.moved_in(moved.case, nearer)
    assert len(again.record.site_edits) == 1
    assert on_the_right(vc.measure(again, moved))[0].trunk.width == pytest.approx(12, rel=0.04)
    assert vc.measure(there.reset_in(again), moved).summary.values == measures.summary.values


def test_the_latest_edit_of_a_vessel_wins(measures):
    edits = [
        SiteEdit(start=start, end=end)
        for start, end in (
            on_the_right(measures, *r)[1].tolist() for r in ((0.8, 1.2), (1.45, 1.7))
        )
    ]
    for order, width in ((edits, 16), (edits[::-1], 12)):
        edited = vc.measure(measures.case.edited(site_edits=order), measures)
        assert on_the_right(edited)[0].trunk.width == pytest.approx(width, rel=0.04)


def test_a_site_round_a_bend_stays_on_its_own_vessel():
    """Another vessel ends in the middle of the bend's chord."""
    bend = [0.5, 0.9, 1.05 - 0.3j, 1.25 - 0.4j, 1.45 - 0.3j, 1.6, 1.9]
    case = drawn_vessels((bend, 12, 9), ([0.4 + 0.5j, 1.25 + 0.02j], 16, -9))
    edit = SiteEdit(start=(380, 590), end=(380, 710))
    before, after = (vc.measure(case.edited(site_edits=e)).retina.trunks for e in ([], [edit]))
    assert [trunk.kind for trunk in after] == ["vein", "artery"]
    np.testing.assert_array_equal(after[0].stations, before[0].stations)
    assert len(after[1].stations) < len(before[1].stations)


def test_a_site_on_the_disc_is_refused(measures):
    site, ends = on_the_right(measures, 0.3, 0.6)
    with pytest.raises(vc.VesselError, match="too far from zone B"):
        site.moved_in(measures.case, ends)
