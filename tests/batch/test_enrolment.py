import os
import shutil
import sys

import pytest
from sheets import read_table

import napari_vesselcrf as vc

pytestmark = pytest.mark.usefixtures("in_one_process")


@pytest.fixture
def run(command, tmp_path):
    def segment(*inputs):
        command("segment", *inputs, "--out", tmp_path / "out")
        return {row["file"]: row for row in read_table(tmp_path / "out" / "results.csv", "file")}

    return segment


def note_each(table, folder):
    for row in table.values():
        path = folder / f"{row['output']}.vesselcrf"
        vc.write_case(path, vc.read_case(path).edited(note=row["file"]))


def notes(table):
    return {file: row["note"] for file, row in table.items()}


@pytest.mark.parametrize("identical", [False, True])
@pytest.mark.parametrize("lose_ledger", [False, True])
def test_corrections_follow_a_renamed_folder(crops, run, tmp_path, identical, lose_ledger):
    names = [f"p{n}/OD.png" for n in (1, 2, 3)]
    for index, name in enumerate(names):
        crops(tmp_path / "c" / name, 0 if identical else index)
    note_each(run(tmp_path / "c"), tmp_path / "out")
    if lose_ledger:
        (tmp_path / "out" / "ledger.sqlite").unlink()
    table = run((tmp_path / "c").rename(tmp_path / "d"))
    assert notes(table) == {name: name for name in names}
    for name, row in table.items():
        case = vc.read_case(tmp_path / "out" / f"{row['output']}.vesselcrf")
        assert case.photograph.path == tmp_path / "d" / name


def test_corrections_follow_photographs_that_swap_names(crops, run, tmp_path):
    a, b = (crops(tmp_path / "in" / name, index) for index, name in enumerate(("a.png", "b.png")))
    note_each(run(a.parent), tmp_path / "out")
    spare = a.rename(a.with_name("spare"))
    b.rename(a)
    spare.rename(b)
    assert notes(run(a.parent)) == {"a.png": "b.png", "b.png": "a.png"}


def test_work_on_a_photograph_that_another_replaced_keeps_a_row(crops, run, tmp_path):
    a, b = (crops(tmp_path / "in" / name, index) for index, name in enumerate(("a.png", "b.png")))
    note_each(run(a.parent), tmp_path / "out")
    b.replace(a)
    table = run(a.parent)
    assert table["a.png"]["note"] == "b.png"
    assert (
        vc.read_case(tmp_path / "out" / "a.vesselcrf", crops(tmp_path / "a.png")).record.note
        == "a.png"
    )
    assert set(table) == {"a.png", "a.png (replaced)"}


def test_a_copy_is_another_input(crops, run, tmp_path):
    original = crops(tmp_path / "in" / "a.png")
    note_each(run(original.parent), tmp_path / "out")
    shutil.copy(original, original.with_name("b.png"))
    assert notes(run(original.parent)) == {"a.png": "a.png", "b.png": ""}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_awkward_names_get_their_own_files_and_reopen(crops, run, tmp_path):
    names = ["1.2.3.4.5", "1.2.3.4.6", "眼" * 83 + ".png", os.fsdecode(b"caf\xe9/Jos\xe9.png")]
    for index, name in enumerate(names):
        crops(tmp_path / "in" / name, index)
    table = run(tmp_path / "in")
    assert set(table) == {*names[:3], "café/José.png"}
    assert [table[name]["output"] for name in names[:2]] == names[:2]
    opened = (
        vc.read_case(tmp_path / "out" / f"{row['output']}.vesselcrf") for row in table.values()
    )
    assert {case.photograph.path for case in opened} == {tmp_path / "in" / name for name in names}
    assert run(tmp_path / "in") == table
