"""The grader's name, kept from one launch to the next."""

from contextlib import suppress
from pathlib import Path

from napari_vesselcrf.gui.drafts import drafts_folder
from napari_vesselcrf.io.files import write_bytes


def remembered_grader() -> str:
    """The name that was last typed under this user's account."""
    with suppress(OSError):
        return _path().read_text("utf-8", "replace")
    return ""


def remember_grader(name: str) -> None:
    """Keep it for the next launch."""
    write_bytes(_path(), name.encode(errors="replace"))


def _path() -> Path:
    return drafts_folder().with_name("grader.txt")
