"""Slips at the library's door are named, and lose nothing."""

import numpy as np
import pytest
from clocks import clock

import napari_vesselcrf as vc
from napari_vesselcrf.io.tables import read_cells


@pytest.mark.parametrize(
    "mask", [np.full((4, 4), 0.01), np.full((4, 4), np.nan), np.ones((4, 4, 3)), np.ones(4), None]
)
def test_only_a_mask_is_written_as_one(tmp_path, mask):
    with pytest.raises(vc.VesselError, match="A mask"):
        vc.write_mask(tmp_path / "mask.png", mask)


@pytest.mark.parametrize("write", [vc.write_report, vc.write_segments])
def test_an_export_never_replaces_a_picture(fundus_file, write):
    before = fundus_file.read_bytes()
    with pytest.raises(vc.VesselError, match="a picture's name"):
        write(fundus_file, vc.measure(clock()))
    assert fundus_file.read_bytes() == before


def test_a_mask_of_ones_own_is_measured_if_it_fits():
    case = clock()
    half = case.vessels.copy()
    half[:, 400:] = False
    whole, own = (vc.measure(c).summary.values for c in (case, vc.with_mask(case, half)))
    share = half.sum() / case.vessels.sum()
    assert own["density_field"] == pytest.approx(share * whole["density_field"], rel=0.02)
    with pytest.raises(vc.VesselError, match="has shape"):
        vc.with_mask(case, half[1:])


def test_a_table_in_excels_default_encoding_gets_a_remedy(tmp_path):
    (tmp_path / "t.csv").write_text("file,µm/px\na,5\n", encoding="cp1252")
    with pytest.raises(vc.VesselError, match="save it as CSV UTF-8"):
        read_cells(tmp_path / "t.csv", ["file"])
