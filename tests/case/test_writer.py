from concurrent.futures import ThreadPoolExecutor

import napari_vesselcrf as vc


def notes_in(folder):
    return sorted(vc.read_case(path).record.note for path in folder.glob("*.vesselcrf"))


def test_saving_again_and_again_keeps_one_file(case, tmp_path):
    for note in "abc":
        assert vc.write_case(tmp_path / "eye.vesselcrf", case.noting(note=note)) is None
    assert notes_in(tmp_path) == ["c"]


def test_work_that_the_writer_never_saw_is_kept_beside_its_own(case, tmp_path):
    path = tmp_path / "eye.vesselcrf"
    vc.write_case(path, case)
    mine, theirs = vc.read_case(path), vc.read_case(path)
    vc.write_case(path, theirs.noting(note="theirs"))
    other = vc.write_case(path, mine.noting(note="mine"))
    assert [vc.read_case(p).record.note for p in (path, other)] == ["mine", "theirs"]


def test_writers_at_the_same_moment_lose_nothing(case, tmp_path):
    path = tmp_path / "eye.vesselcrf"
    vc.write_case(path, case)
    versions = [vc.read_case(path).noting(note=note) for note in "abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda version: vc.write_case(path, version), versions))
    assert notes_in(tmp_path) == list("abcdefgh")
