"""The command, on tables whose agreement is known."""

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.export.columns import READINGS, names
from napari_vesselcrf.io.tables import write_sheet, write_table
from napari_vesselcrf.study.reliability import icc_absolute

RNG = np.random.default_rng(0)
FIRST = RNG.normal(0.7, 0.06, 40).round(4)
SECOND = (FIRST + RNG.normal(0.02, 0.01, 40)).round(4)


def rows_of(values, **cells):
    common = {"status": "ok", "software": "0.2.0", "mark": "done", "round": 1}
    return [
        {"file": f"{n}.jpg", "avr": v, **common, **cells} for n, v in enumerate(values.tolist())
    ]


def folder_with(folder, name, rows):
    write_sheet(folder / name, names(READINGS), rows)
    return folder


@pytest.fixture
def agree(command, tmp_path):
    def run(*words):
        said = command("agree", *words, "--out", tmp_path / "found").stderr
        table = read_table(tmp_path / "found" / "agreement.csv", "measure")
        return {row["measure"]: row for row in table}, said

    return run


def check(row, first=FIRST, second=SECOND):
    differences = second - first
    mean, sd = differences.mean(), differences.std(ddof=1)
    expected = {
        "n": len(first),
        "icc": icc_absolute(np.column_stack([first, second])).value,
        "bias": mean,
        "bias_low": ttest_rel(second, first).confidence_interval().low,
        "loa_low": mean - 1.96 * sd,
        "loa_high": mean + 1.96 * sd,
        "repeatability_coefficient": 2.77 * np.sqrt(np.mean(differences**2) / 2),
    }
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, rel=1e-4)


def test_two_folders_are_paired_by_name_and_the_rest_is_counted(agree, tmp_path):
    others = rows_of(SECOND)
    others[0]["status"] = "ungradable"
    one = folder_with(tmp_path / "a", "results.csv", rows_of(FIRST))
    other = folder_with(tmp_path / "b", "results.csv", others[-2::-1])
    found, said = agree(one, other)
    check(found["avr"], FIRST[1:-1], SECOND[1:-1])
    assert "a row in one folder only: 1." in said
    assert "ok for a but ungradable for b: 1." in said
    assert (found["crae_px"]["icc"], found["crae_px"]["n"]) == ("", "0")
    assert "fewer than 3" in found["crae_px"]["not_measured"]


def test_a_table_that_excel_saved_again_is_read(agree, tmp_path):
    one = folder_with(tmp_path / "a", "results.csv", rows_of(FIRST))
    other = folder_with(tmp_path / "b", "results.csv", rows_of(SECOND))
    text = (other / "results.csv").read_text("utf-8")
    text = text.replace(",", ";").replace(";0.6", ";0,6").replace(";0.7", ";0,7")
    (other / "results.csv").write_text(text, "utf-8")
    check(agree(one, other)[0]["avr"])


def test_graders_rounds_and_the_automatic_result(agree, tmp_path):
    rows = [
        *rows_of(SECOND + 0.1, reading="automatic", mark="", round=None),
        *rows_of(FIRST, reading="first", grader="Zoë <b>"),
        *rows_of(SECOND, reading="masked", grader="Al"),
        *rows_of(FIRST - 0.01, reading="masked", grader="zoë  <b>", round=2),
        *rows_of(FIRST - 0.03, reading="settled", grader="Al", round=2, in_results=True),
    ]
    out = folder_with(tmp_path / "out", "readings.csv", rows)
    check(agree(out, "--graders", "zoë <b>", "AL")[0]["avr"])
    page = (tmp_path / "found" / "agreement.html").read_text("utf-8")
    assert "Zoë &lt;b&gt; against Al" in page
    assert page.count("h0") == 40
    assert f"<td>{np.argmax(abs(SECOND - FIRST) / (SECOND + FIRST))}.jpg" in page.split("<tr>")[2]
    check(agree(out, "--graders", "Zoë <b>:2", "Al")[0]["avr"], FIRST - 0.01, SECOND)
    assert float(agree(out, "--graders", "Zoë <b>", "Zoë <b>")[0]["avr"]["bias"]) == -0.01
    check(agree(out, "--automatic")[0]["avr"], SECOND + 0.1, FIRST - 0.03)
    for words, cause in [
        ([], "Say what to compare.*'Al'"),
        (["--graders", "Al", "Bo"], "no reading by 'Bo'"),
        (["--graders", "Al", "Al"], "No photograph has a result for both"),
        (["--automatic", "--graders", "Al", "Al"], "only one of"),
    ]:
        with pytest.raises(vc.VesselError, match=cause):
            agree(out, *words)


def test_unfinished_readings_do_not_count_and_unmasked_ones_are_named(agree, tmp_path):
    second = rows_of(SECOND, reading="revised", grader="Al")
    second[0]["mark"] = "flagged"
    rows = [*second, *rows_of(FIRST, reading="first", grader="Zoë")]
    found, said = agree(folder_with(tmp_path, "readings.csv", rows))
    check(found["avr"], FIRST[1:], SECOND[1:])
    assert "unmasked: 39." in said


def test_repeats_are_grouped_by_subject_and_eye(agree, tmp_path):
    values = np.array([1.0, 2, 3, 5, 7, 10, 12, 99, 50])
    eyes = ["A OD", "a right", "A R", "A OS", "A left", "B ", "B ", "B OS", " OD"]
    out = folder_with(tmp_path, "results.csv", rows_of(values, eye="right"))
    cells = [
        dict(zip(("Image", "Subject", "Eye"), (n, *e.split(" ")), strict=True))
        for n, e in enumerate(eyes)
    ]
    write_table(tmp_path / "t.csv", list(cells[0]), cells)
    found, said = agree(out, "--repeats", tmp_path / "t.csv")
    row, within = found["avr"], 6 / 4
    between = (3 * 2**2 + 2 * 6**2 + 2 * 11**2 - 40**2 / 7) / 2
    icc = (between - within) / (between + (16 / 7 - 1) * within)
    assert (row["icc_form"], row["n"], row["n_values"]) == ("ICC(1,1)", "3", "7")
    figures = [float(row[name]) for name in ("icc", "within_sd", "bias")]
    assert figures == pytest.approx([icc, within**0.5, 5 / 3], rel=1e-5)
    assert "no repeat: 1." in said
    assert "no known subject or eye: 1." in said
    (tmp_path / "t.csv").write_text("file,subject,eye\n0,A,both\n")
    with pytest.raises(vc.VesselError, match=r"'both' in t\.csv is not an eye"):
        agree(out, "--repeats", tmp_path / "t.csv")


def test_a_measure_that_never_varies_has_no_icc(agree, tmp_path):
    folders = (folder_with(tmp_path / n, "results.csv", rows_of(np.full(5, 0.7))) for n in "ab")
    row = agree(*folders)[0]["avr"]
    assert (row["icc"], float(row["bias"])) == ("", 0)
    assert "does not vary" in row["not_measured"]
