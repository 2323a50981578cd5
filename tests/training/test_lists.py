from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import napari_vesselcrf as vc
from napari_vesselcrf.training.lists import list_examples, masks_for


def touch(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).touch()
    return [folder / name for name in names]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def names(source, **options):
    return "".join(example.image.stem for example in list_examples(source, **options))


def test_no_row_is_both_trained_on_and_tested(tmp_path):
    index = written(tmp_path / "i.csv", "image,split\na,Train\nb,\nc,test\nd,tset\n")
    said = []
    assert (names(index), names(index, split="test", say=said.append)) == ("ab", "c")
    assert said == [
        "Rows with a blank split are for training, and are left out: b.",
        "Rows whose split is 'tset' are left out: d.",
    ]


def test_a_list_with_no_split_column_serves_both(tmp_path):
    index = written(tmp_path / "i.csv", "file,vessels\na,x\nb,y\n")
    assert names(index) == names(index, split="test") == "ab"


def test_measurements_are_matched_as_for_segment(tmp_path):
    index = written(tmp_path / "i.csv", "image,split,weight\nin/a.png,test,2\nin/b.png,train,\n")
    table = written(tmp_path / "m.csv", "file;Disc diameter (px);µm/px\nA;101,5;9\nb.png;90\nc;80")
    said = []
    (example,) = list_examples(index, measurements=table, split="test", say=said.append)
    assert (example.disc_diameter, example.weight) == (101.5, 2)
    assert [sentence.split(": ")[1] for sentence in said] == ["'µm/px'.", "'c'.", "in/b.png."]


@pytest.mark.parametrize(
    ("photographs", "masks"),
    [
        (["21_training.tif", "01_test.tif"], ["21_manual1.gif", "01_manual2.gif"]),
        (["im0001.ppm", "Image_01L.jpg"], ["im0001.ah.ppm", "Image_01L_1stHO.png"]),
        (["01_dr.JPG", "1.png", "1_2.png"], ["01_dr.tif", "1_vessels.png", "1_2_vessels.png"]),
    ],
)
def test_the_public_sets_own_names_pair(tmp_path, photographs, masks):
    touch(tmp_path, "1_classes.png")
    expected = touch(tmp_path, *masks)
    assert masks_for(list(map(Path, photographs)), tmp_path) == expected


@pytest.mark.parametrize(
    ("photographs", "masks", "cause"),
    [
        (["01_test.tif"], ["01_manual1.gif", "01_manual2.gif"], "01_manual1.gif, 01_manual2.gif"),
        (["01_test.tif", "01_training.tif"], ["01_manual1.gif"], "0 masks"),
        (["01_test.tif"], ["01_dr.tif"], "0 masks"),
    ],
)
def test_doubtful_pairs_are_refused(tmp_path, photographs, masks, cause):
    touch(tmp_path, *masks)
    with pytest.raises(vc.VesselError, match=cause):
        masks_for(list(map(Path, photographs)), tmp_path)


def test_photographs_and_masks_may_share_a_folder(tmp_path):
    photograph, mask = touch(tmp_path, "Image_01L.jpg", "Image_01L_1stHO.png")
    (example,) = list_examples(tmp_path, labels=tmp_path)
    assert (example.image, example.vessels) == (photograph, mask.resolve())


def test_evaluate_reads_other_tools_masks_and_says_what_it_leaves(
    fundus_file, result, tmp_path, command
):
    touch(fundus_file.parent, "phone.heic")
    classes = result.vessels * np.where(np.arange(706) < 300, 1, 2)
    for name, levels in (("labels", ~result.vessels * 255), ("masks", classes)):
        touch(tmp_path / name)
        Image.fromarray(levels.astype(np.uint8)).save(tmp_path / name / "eye.png")
    folders = ["--labels", tmp_path / "labels", "--masks", tmp_path / "masks"]
    run = command("evaluate", fundus_file.parent, *folders)
    assert run.stdout.splitlines()[-1].split()[1:5] == ["1.0000"] * 4
    assert "phone.heic" in run.stderr


def test_the_shipped_measurements_fit_the_public_lists(data):
    table = Path(__file__).parents[2] / "scripts" / "measurements.csv"
    examples = list_examples(data / "index.csv", measurements=table, sets=["HRF"])
    assert {example.camera_angle for example in examples} == {60}
    assert len(list_examples(data / "index.csv", measurements=table, split="test")) == 130
    assert len(list_examples(data / "clinic.csv", split="test", sets=["GAMMA"])) == 16
