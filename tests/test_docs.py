"""The examples in the docs, run as they are written."""

import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

import napari_vesselcrf as vc
from napari_vesselcrf.export.rows import RESULT_COLUMNS
from napari_vesselcrf.morphometry.catalogue import MEASURES
from napari_vesselcrf.training import linear

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(autouse=True)
def in_a_users_folder(fundus_file, monkeypatch):
    monkeypatch.chdir(fundus_file.parents[1])


@pytest.mark.parametrize("page", ["library.md", "../tests/data/0.1/library.md"])
def test_library_examples(page):
    exec("\n".join(blocks(page, "python")), {})
    assert all(
        Path(name).exists() for name in ("eye_vessels.png", "eye_report.html", "eye.vesselcrf")
    )


def test_command_line_examples(fundus, result, command, monkeypatch):
    monkeypatch.setattr(linear, "TRAINING_PIXELS", 100_000)
    monkeypatch.setattr(linear, "THETAS", (4.0,))
    for name, window in (("eye", slice(130, 430)), ("other", slice(230, 530))):
        Image.fromarray(fundus[window, 30:330]).save(f"photographs/{name}.png")
        vc.write_mask(f"labels/{name}.png", result.vessels[window, 30:330])
    lines = "".join(blocks("command-line.md", "sh")).splitlines()
    assert lines
    for line in lines:
        assert command(*shlex.split(line)[1:]).exit_code == 0, line


def test_links_lead_somewhere_and_every_column_is_explained():
    pages = {
        p: p.read_text(encoding="utf-8") for p in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    }
    for page, text in pages.items():
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            assert (page.parent / target).exists(), target
    assert [name for name in RESULT_COLUMNS if f"`{name}`" not in "".join(pages.values())] == []


def test_the_manual_gives_each_measure_its_own_definition():
    page = (ROOT / "docs" / "measures.md").read_text(encoding="utf-8")
    assert [
        m.column for m in MEASURES if f"`{m.column}` | {m.title} | {m.definition} |" not in page
    ] == []
