import base64
import io
import re
from dataclasses import replace

import numpy as np
from PIL import Image

import napari_vesselcrf as vc


def test_the_report_stands_alone_and_keeps_text_as_text(case, tmp_path):
    measures = vc.measure(case)
    vc.write_report(tmp_path / "report.html", measures)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not any(
        text in page for text in ("<script", "Zoë <b>", "http:", "https:", str(tmp_path))
    )
    assert case.record.model in page
    assert "Edited by a person</th><td>yes" in page
    assert f"{measures.summary.values['fractal_dimension']:.3f}" in page


def test_a_photograph_with_burnt_in_text_is_not_shown(case, tmp_path):
    def picture(pixels, burnt_in_text):
        measures = vc.measure(case)
        photograph = replace(case.photograph, pixels=pixels, burnt_in_text=burnt_in_text)
        vc.write_report(
            tmp_path / "r.html", replace(measures, case=replace(case, photograph=photograph))
        )
        encoded = re.search(r'base64,([^"]+)', (tmp_path / "r.html").read_text("utf-8"))[1]
        return np.array(Image.open(io.BytesIO(base64.b64decode(encoded))))

    plain, named = case.photograph.pixels, case.photograph.pixels.copy()
    named[340:360, 300:400] = 255
    assert (picture(plain, False) != picture(named, False)).any()
    np.testing.assert_array_equal(picture(plain, True), picture(named, True))
