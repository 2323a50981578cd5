import cv2
from PIL import Image

from napari_vesselcrf.io.tables import write_table
from napari_vesselcrf.io.versions import parse_versioned
from napari_vesselcrf.model.grading import Grader


def test_gradability_is_learnt_from_the_column_good(fundus, tmp_path, command):
    rows = [{"image": f"{index}.png", "good": index % 2} for index in range(10)]
    for index, row in enumerate(rows):
        crop = fundus[150 + 5 * index :][:300, 20:320]
        veiled = cv2.addWeighted(crop, 0.3, cv2.blur(crop, (75, 75)), 0.7, 0)
        Image.fromarray(crop if row["good"] else veiled).save(tmp_path / row["image"])
    write_table(tmp_path / "list.csv", ["image", "good"], rows)
    said = command(
        "train", tmp_path / "list.csv", "--kind", "gradability", "--out", tmp_path / "g.json"
    )
    assert "AUC 1.000" in said.stdout
    assert (
        parse_versioned(Grader, (tmp_path / "g.json").read_bytes()).signs["vessel_contrast"].weight
        > 0
    )
