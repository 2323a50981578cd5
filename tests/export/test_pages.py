import base64
import datetime
import io
import re
from dataclasses import replace

import numpy as np
from PIL import Image

import napari_vesselcrf as vc
from napari_vesselcrf.case.drawings import Drawing
from napari_vesselcrf.case.sites import sites_of
from napari_vesselcrf.core.arrays import bounding_window
from napari_vesselcrf.export.headline import headline
from napari_vesselcrf.morphometry.classes import CLASS_COLOURS


def pictures(path):
    encoded = re.findall(r'base64,([^"]+)', path.read_text("utf-8"))
    return [np.array(Image.open(io.BytesIO(base64.b64decode(each)))) for each in encoded]


def test_the_report_reads_in_a_clinicians_order(case, tmp_path):
    ruler = Drawing(name="<i>Scar", kind="ruler", points=((300, 300), (330, 340)))
    measures = vc.measure(case.noting(drawings=[ruler], quality="hazy", class_edits=[]))
    vc.write_report(tmp_path / "report.html", measures)
    page, sites = (tmp_path / "report.html").read_text("utf-8"), sites_of(measures)
    parts = [
        "Left eye",
        f"{datetime.date.today():%B %Y}",
        headline(measures.summary)[0][0][1],
        "Image quality: hazy",
        "data:image/jpeg",
        *(f">{site.number}</text>" for site in sites),
        *("".join(f"<td>{cell}</td>" for cell in site.cells) for site in sites),
        "<th>&lt;i&gt;Scar",
        "50.0 px",
        "Fractal dimension",
    ]
    places = [page.index(part) for part in parts]
    assert len(sites) >= 4
    assert places == sorted(places)
    assert "<i>" not in page
    clean, _ = pictures(tmp_path / "report.html")
    shown = (case.photograph.pixels * case.fov[..., None])[bounding_window(case.fov)]
    assert np.abs(clean - shown.astype(int)).mean() < 2


def test_an_ungradable_photograph_gets_its_reason_and_no_figures(case, tmp_path):
    vc.write_report(tmp_path / "report.html", vc.measure(case.edited(rejected="cataract")))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ungradable: cataract" in page
    assert not any(text in page for text in ("AVR", "CRAE", CLASS_COLOURS["artery"]))


def test_the_report_stands_alone_and_keeps_text_as_text(case, tmp_path):
    measures = vc.measure(case)
    vc.write_report(tmp_path / "report.html", measures)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not any(
        text in page for text in ("<script", "Zoë <b>", "http:", "https:", str(tmp_path))
    )
    assert case.record.model in page
    assert "Edited by a person" in page
    assert f"{measures.summary.values['fractal_dimension']:.3f}" in page


def test_a_photograph_with_burnt_in_text_is_not_shown(case, tmp_path):
    def picture(pixels, burnt_in_text):
        measures = vc.measure(case)
        photograph = replace(case.photograph, pixels=pixels, burnt_in_text=burnt_in_text)
        vc.write_report(
            tmp_path / "r.html", replace(measures, case=replace(case, photograph=photograph))
        )
        return np.concatenate([each.ravel() for each in pictures(tmp_path / "r.html")])

    plain, named = case.photograph.pixels, case.photograph.pixels.copy()
    named[340:360, 300:400] = 255
    assert (picture(plain, False) != picture(named, False)).any()
    np.testing.assert_array_equal(picture(plain, True), picture(named, True))
