from dataclasses import replace

import numpy as np
import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.case.analysis import refreshed, unary_of, with_imported_mask
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.export.rows import result_row
from napari_vesselcrf.model.file import load_models


@pytest.fixture(scope="module")
def whole(fundus):
    return vc.analyse(fundus)


@pytest.fixture(scope="module")
def enlarged(fundus, whole):
    return replace(vc.analyse(fundus, fov=whole.fov & (np.arange(706) < 400)), fov=whole.fov)


def test_a_stale_mask_gives_no_figure_even_after_saving(enlarged, tmp_path):
    vc.write_case(tmp_path / "eye.vesselcrf", enlarged)
    measures = vc.measure(vc.read_case(tmp_path / "eye.vesselcrf"))
    assert set(measures.summary.values.values()) == {None}
    assert "the field of view has changed" in measures.summary.reasons["density_field"]
    assert result_row(measures.case, measures)["status"] == "pending"
    for write in (vc.write_report, vc.write_segments):
        with pytest.raises(vc.VesselError, match="segment it again"):
            write(tmp_path / "export", measures)


def test_refreshing_gives_the_figures_of_the_new_field(enlarged, whole):
    fresh, expected = (
        vc.measure(c).summary.values for c in (refreshed(enlarged, load_models()), whole)
    )
    assert fresh["density_field"] == pytest.approx(expected["density_field"], rel=0.02)


def test_only_what_the_model_used_makes_a_mask_stale(fundus, whole):
    def stale_after(case, change):
        return case.edited(measurements=change(case.record.measurements)).stale

    paper = vc.analyse(fundus, model="paper")
    assert (
        stale_after(whole, lambda m: m.with_disc_line(((320, 50), (320, 170))))
        == "the disc diameter"
    )
    assert stale_after(whole, lambda m: m.with_calibre_lines(())) == ""
    assert stale_after(paper, lambda m: m.with_calibre_lines(())) == "the calibre"
    assert paper.edited(overrides=paper.record.parameters.scaled(2)).stale == "a feature parameter"
    assert replace(whole, fov=whole.fov & (np.arange(706) < 400)).stale == ""


def test_an_imported_mask_outlives_a_change_of_disc(whole):
    imported = with_imported_mask(whole, whole.vessels[::-1], load_models())
    measured = whole.record.measurements.with_disc_line(((320, 50), (320, 170)))
    again = refreshed(imported.edited(measurements=measured), load_models())
    assert again.segmented is imported.segmented
    assert not again.stale


def test_a_case_gives_the_unary_that_made_its_mask(whole):
    view, unary = unary_of(whole, load_models())
    assert f1_score(view.frame.restore(unary.score) > 0, whole.vessels) > 0.93
    with pytest.raises(vc.VesselError, match="not made with"):
        unary_of(whole, load_models("paper"))
