import pytest
from PIL import Image
from sheets import read_table
from visits import retaken, with_calibre

import napari_vesselcrf as vc
from napari_vesselcrf.study.visit_order import visit_ranks

TABLE = """Study 7;;;;;
File name;Subject;Eye;Visit;HbA1c;status
later;P1;OS;01.02.2021;7,5;=treated
photographs\\eye.png;p1 ;L;13.03.2020;6,1;new
fellow.png;P1;left;05.01.2022;;
lost.png;P1;left;05.01.2023;;
eye.png;P2;OD;01.01.2020;;
fellow.png;;OD;01.01.2020;;
"""


def test_a_table_as_excel_saves_it(fundus, fundus_file, command, tmp_path):
    first = vc.measure(vc.analyse(fundus_file))
    later, table = fundus_file.with_name("later.png"), tmp_path / "visits.csv"
    Image.fromarray(retaken(with_calibre(first, "artery", 0.88))).save(later)
    Image.fromarray(fundus[:, ::-1]).save(later.with_name("fellow.png"))
    table.write_text(TABLE, encoding="utf-8-sig")
    vc.write_case(fundus_file.with_suffix(".vesselcrf"), first.case.edited(microns_per_pixel=20))

    outcome = command("follow", table, "--out", tmp_path / "out")
    assert outcome.exit_code == 1 and "1 ok, 1 refused, 2 unpaired, 1 failed" in outcome.output
    ok, fellow, lost, alone, nameless = read_table(tmp_path / "out/changes.csv", "subject")
    assert (ok["first_visit"], ok["second_file"], ok["eye"]) == ("13.03.2020", "later", "left")
    assert float(ok["artery_change_pct"]) == pytest.approx(-12, abs=1.5)
    assert (ok["artery_verdict"], ok["vein_verdict"]) == ("narrower", "within error")
    assert float(ok["magnification"]) == pytest.approx(1.1, abs=0.003)
    assert (ok["first_hba1c"], ok["hba1c"], ok["your_status"]) == ("6.1", "7.5", "=treated")
    assert (ok["first_edited"], ok["second_edited"]) == ("yes", "no")
    assert float(ok["vein_first_um"]) == pytest.approx(20 * float(ok["vein_first_px"]), 1e-4)
    assert "different eyes" in fellow["message"] and not fellow["artery_change_pct"]
    assert (lost["status"], lost["message"]) == ("failed", "lost.png was not found.")
    assert "no other visit" in alone["message"] and "no subject" in nameless["message"]
    vessels = read_table(tmp_path / "out/vessel_changes.csv", "subject")
    assert len(vessels) == int(ok["artery_count"]) + int(ok["vein_count"])
    described = read_table(tmp_path / "out/changes_dictionary.csv", "column")
    assert {*ok, *vessels[0]} - {row["column"].lower() for row in described} == {"row"}


def test_a_graders_verdict_in_an_output_folder_is_used(crops, command, tmp_path, in_one_process):
    for index, name in enumerate("abc"):
        crops(tmp_path / "photographs" / f"{name}.png", index)
    command("segment", tmp_path / "photographs", "--out", tmp_path / "results")
    home = tmp_path / "results/b.vesselcrf"
    vc.write_case(home, vc.read_case(home).edited(rejected="an eyelash"))
    (tmp_path / "t.csv").write_text("file,subject,eye,visit\na,1,L,1\nb,1,L,2\nc,1,L,3")
    options = ("--out", tmp_path / "out", "--results", tmp_path / "results", "--consecutive")
    assert command("follow", tmp_path / "t.csv", *options).exit_code == 0
    rows = read_table(tmp_path / "out/changes.csv", "subject")
    assert [(row["first_file"], row["second_file"]) for row in rows] == [("a", "b"), ("b", "c")]
    assert rows[0]["message"] == "The later photograph is ungradable: an eyelash."


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("file,subject,eye\neye.png,1,L", "column named 'visit'"),
        ("file,subject,eye,visit", "no rows"),
        ("file,subject,eye,visit\neye.png,1,both,1", "not an eye"),
        ("file,subject,eye,visit\nother.png,1,L,1", "--photographs"),
        ("file,subject,eye,visit\neye,1,L,1/2/2020\neye,1,L,2/1/2020", "day or with the month"),
        ("file,subject,eye,visit\neye.png,1,L,1", "did not write"),
    ],
)
def test_a_bad_table_is_refused_and_kept(fundus_file, command, tmp_path, text, complaint):
    (table := tmp_path / "changes.csv").write_text(text)
    with pytest.raises(vc.VesselError, match=complaint):
        command("follow", table, "--out", tmp_path)
    assert table.read_text() == text


@pytest.mark.parametrize(
    "visits",
    [
        ["2", "9", "10"],
        ["-1", "0,5", "1"],
        ["V2", "v9", "V10"],
        ["Baseline", "6 months", "Year 1"],
        ["2019-12-31", "2020-01-02 09:30", "2020-01-02T14:00:00"],
        ["12/31/19", "1/2/20", "2/1/20"],
        ["31/12/2019", "02/01/2020", "01/02/2020"],
        ["9-Dec-19", "1-Feb-20", "1-Apr-20"],
    ],
)
def test_visits_are_put_in_order(visits):
    assert visit_ranks([[visits[i] for i in (2, 0, 1, 0)]], pytest.fail) == [[2, 0, 1, 0]]


def test_other_names_keep_the_tables_order_and_say_so():
    said = []
    assert visit_ranks([["surgery", "discharge", "Surgery"]], said.append) == [[0, 1, 0]]
    assert "order of its rows" in said[0]
