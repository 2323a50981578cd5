"""What a folder gives a paper."""

import csv
from importlib.metadata import version

import numpy as np
import pytest
from PIL import Image
from sheets import read_table
from typer.testing import CliRunner

import napari_vesselcrf as vc
from napari_vesselcrf.batch import run
from napari_vesselcrf.batch.job import do_job
from napari_vesselcrf.case.drawings import Drawing
from napari_vesselcrf.cli import app
from napari_vesselcrf.export.rows import urgency

VERSION = version("napari-vesselcrf")
TABLE = "File;Subject;Eye;Sphere (D);=Site\na;007;OD;-2,25;=1+1\né;12;OS;+1,5;Querétaro\n"


@pytest.fixture(scope="module")
def out(fundus, tmp_path_factory):
    """One automatic, one corrected and one rejected photograph, and an unreadable file."""
    root = tmp_path_factory.mktemp("summaries")
    (root / "in").mkdir()
    for shift, name in enumerate("aéc"):
        Image.fromarray(fundus[100 + 5 * shift : 520, :450]).save(root / "in" / f"{name}.png")
    (root / "in" / "d.png").touch()
    (root / "t.csv").write_text(TABLE, "utf-8")
    words = ["segment", str(root / "in"), "--out", str(root / "out")]
    ruler = Drawing(name="Drüse", kind="ruler", points=((0, 0), (3, 4)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "on_this_machine", lambda jobs, _: ((j, do_job(j)) for j in jobs))
        CliRunner().invoke(app, [*words, "--measurements", str(root / "t.csv")])
        for name, work in (("é", {"drawings": [ruler]}), ("c", {"rejected": "a <lash>"})):
            path = root / "out" / f"{name}.vesselcrf"
            vc.write_case(path, vc.read_case(path).edited(grader="Zoë", **work))
        CliRunner().invoke(app, words)
    return root / "out"


def test_a_rejected_photograph_has_a_reason_and_no_figures(out):
    row = {row["file"]: row for row in read_table(out / "results.csv", "file")}["c.png"]
    assert (row["status"], row["rejected"], row["density_field"]) == ("ungradable", "a <lash>", "")
    assert row["not_measured"].startswith("all measures: ")
    assert read_table(out / "c_segments.csv", "segment") == []
    regions = read_table(out / "regions.csv", "file")
    assert {row["file"] for row in regions} == {"a.png", "é.png"}
    page = (out / "overview.html").read_text("utf-8")
    assert 'src="thumbnails/c.jpg"' in page
    assert "a &lt;lash&gt; (1)" in page
    assert "<b>2</b>measured" in page
    assert page.index("<b>d.png") < page.index("<b>c.png") < page.index("<b>a.png")


def test_regions_agree_with_the_results_and_every_row_has_the_version(out):
    results = read_table(out / "results.csv", "file")
    assert {row["software"] for row in results} == {VERSION}
    whole = read_table(out / "regions.csv", "file")[0]
    assert (whole["region"], whole["density"]) == ("whole field", results[0]["density_field"])


def test_the_dictionary_defines_every_column_of_every_table(out):
    defined = read_table(out / "dictionary.csv", "table")
    assert all(row["definition"] for row in defined)
    for table in ("results", "readings", "regions", "*_segments", "*_by_hand"):
        with next(out.glob(f"{table}.csv")).open(encoding="utf-8-sig") as stream:
            header = [name.lstrip("'") for name in next(csv.reader(stream))]
        columns = [row["column"] for row in defined if f"{table}.csv" in row["table"]]
        assert sorted(columns) == sorted(header)


def test_the_methods_count_what_was_done(out):
    text = (out / "methods.txt").read_text("utf-8")
    for words in (
        f"Of 4 files, 2 were measured with napari-vesselcrf {VERSION}.",
        read_table(out / "results.csv", "file")[0]["model"],
        "1 grader checked 1 of the measured photographs and corrected 1; 1 was left unchecked.",
        "1 photograph was judged ungradable by a grader (a <lash>, 1).",
        "an assumed 1800 µm disc",
        "1 file was unreadable",
    ):
        assert words in text


def test_the_users_columns_arrive_in_excel_pandas_and_plain_scripts(out):
    assert (out / "results.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (out / "results.csv").open(encoding="utf-8") as stream:
        first = next(csv.DictReader(stream))
    cells = [first[name] for name in ("file", "Subject", "your_Eye", "'=Site")]
    assert cells == ["a.png", "007", "OD", "'=1+1"]
    frame = pytest.importorskip("pandas").read_csv(out / "results.csv", index_col="file")
    assert frame["Sphere (D)"].dropna().to_dict() == {"a.png": -2.25, "é.png": 1.5}
    sheet = pytest.importorskip("openpyxl").load_workbook(out / "results.xlsx")["results"]
    cells = {title.value: cell for title, cell in zip(sheet[1], sheet[2], strict=True)}
    found = [cells[name].value for name in ("Subject", "Sphere (D)", "density_field")]
    assert found == ["007", -2.25, float(first["density_field"])]
    assert cells["=Site"].data_type != "f"


def test_doubt_orders_what_is_not_done():
    plain = {"status": "ok", "message": "", "disc_x": 1, "gradability": 0.9, "avr_temporal": None}
    plain |= {"avr": 0.7, "avr_sd": 0.01}
    rows = [
        plain | {"mark": "flagged"},
        plain | {"doubt": 0.2},
        plain | {"doubt": 0.02},
        plain | {"gradability": 0.3},
        plain,
        {"status": "ungradable", "mark": "done"},
    ]
    assert (np.diff([urgency(row) for row in rows]) < 0).all()
