"""Whatever happens to a results folder, no work is lost and every row tells the truth."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from sheets import read_table

import napari_vesselcrf as vc
from napari_vesselcrf.batch.ledger import open_ledger
from napari_vesselcrf.batch.summaries import write_summaries
from napari_vesselcrf.case.archive import Archive
from napari_vesselcrf.gui import storage
from napari_vesselcrf.io.files import checksum
from napari_vesselcrf.model.file import load_models
from napari_vesselcrf.review.corrections import Corrections

PHOTOGRAPHS, MODELS = st.integers(0, 2), st.sampled_from(["network", "paper"])


class Study(RuleBasedStateMachine):
    def __init__(self, root, crops, command):
        super().__init__()
        self.command, self.folder, self.out = command, root / "c", root / "out"
        self.names = [f"p{index}/OD.png" for index in range(3)]
        self.sums = [checksum(crops(self.folder / n, i)) for i, n in enumerate(self.names)]
        self.painted = [set(), set(), set()]  # pixels that someone has saved, for each photograph
        self.serial, self.open_cases, self.enrolled = count(1), {}, False

    def rows(self):
        return read_table(self.out / "results.csv", "file")

    def home(self, index):
        (row,) = (row for row in self.rows() if row["file"] == self.names[index])
        return self.out / f"{row['output']}.vesselcrf"

    @initialize()
    def start(self):
        self.run("network")

    @rule(model=MODELS)
    def run(self, model):
        assert (
            self.command("segment", self.folder, "--out", self.out, "--model", model).exit_code == 0
        )
        self.enrolled = True
        for index, row in enumerate(map(self.row_of, range(3))):
            assert row["status"] == "ok"
            assert row["edited"] == "yes" if self.painted[index] else row["model"].startswith(model)

    @rule(model=MODELS, renames=st.integers(1, 40))
    def interrupt(self, model, renames):
        """Ctrl-C just before one of the run's files takes its place."""
        calls, real = count(1), Path.replace

        def replace(path, target):
            if next(calls) == renames:
                raise KeyboardInterrupt
            return real(path, target)

        with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", replace)
            self.command("segment", self.folder, "--out", self.out, "--model", model)
        self.enrolled = self.enrolled and "pending" not in {row["status"] for row in self.rows()}

    @rule(grader=st.sampled_from("AB"), index=PHOTOGRAPHS, leave_open=st.booleans())
    def edit(self, grader, index, leave_open):
        """A grader who left the case open has not seen what was saved since."""
        if not self.enrolled:
            self.run("network")
        home, source = self.home(index), self.folder / self.names[index]
        case = self.open_cases.pop((grader, index), None)
        case = case or storage.open_source(source, home, None, load_models()).case
        pixel = 100 * next(self.serial)
        case = case.corrected(Corrections(np.array([pixel])))
        storage.save(case, home, None, load_models())
        with open_ledger(self.out) as ledger:
            write_summaries(ledger)
        self.painted[index].add(pixel)
        if leave_open:
            self.open_cases[grader, index] = case

    @rule(index=PHOTOGRAPHS)
    def two_graders(self, index):
        for grader in "ABA":
            self.edit(grader, index, leave_open=True)

    @rule(index=PHOTOGRAPHS)
    def rename_photograph(self, index):
        name = f"p{index}/{next(self.serial)}.png"
        (self.folder / self.names[index]).rename(self.folder / name)
        self.names[index], self.enrolled = name, False

    @rule(results=st.booleans())
    def move_folder(self, results):
        target = self.folder.parent / str(next(self.serial)) / "deeper"
        if results:
            self.out, self.open_cases = Path(shutil.move(self.out, target)), {}
        else:
            self.folder = Path(shutil.move(self.folder, target.parent))
        self.enrolled = False

    def row_of(self, index):
        (row,) = (row for row in self.rows() if row["file"] == self.names[index])
        return row

    def source_of(self, path):
        index = self.sums.index(Archive.read(path).document.checksum)
        return index, self.folder / self.names[index]

    @invariant()
    def no_work_is_lost(self):
        found = [set(), set(), set()]
        for path in self.out.glob("*.vesselcrf"):
            index, source = self.source_of(path)
            found[index] |= set(vc.read_case(path, source).corrections.vessel)
        assert found == self.painted

    @invariant()
    def each_input_has_one_row_that_agrees_with_its_files(self):
        assert len(self.rows()) == 3
        for row in (row for row in self.rows() if row["status"] != "pending"):
            path = self.out / f"{row['output']}.vesselcrf"
            index, source = self.source_of(path)
            case = vc.read_case(path, source)
            assert row["file"].startswith(f"p{index}/")
            assert (row["model"], row["edited"] == "yes") == (case.record.model, case.record.edited)
            assert float(row["density_field"]) == pytest.approx(
                Archive.read(path).document.summary["density_field"], rel=1e-5
            )
            np.testing.assert_array_equal(
                vc.read_mask(path.with_name(f"{path.stem}_vessels.png")), case.vessels
            )


@pytest.mark.usefixtures("in_one_process")
def test_any_history(tmp_path_factory, crops, command):
    run_state_machine_as_test(
        lambda: Study(tmp_path_factory.mktemp("study"), crops, command),
        settings=settings(
            max_examples=12,
            stateful_step_count=12,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
