"""Give each input its entry. A photograph is known by its contents, so its entry follows it."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from napari_vesselcrf.batch.folder import discard_outputs
from napari_vesselcrf.batch.ledger import Entry, Ledger, folded
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.batch.readings import AUTOMATIC, take_stock
from napari_vesselcrf.case.archive import SUFFIX, Archive, Document
from napari_vesselcrf.case.writer import OTHER_VERSION
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import checksum, followed, relative_path
from napari_vesselcrf.io.names import legible
from napari_vesselcrf.io.recognition import stem_of

Checksums = Callable[[Path], str]


def enrol(ledger: Ledger, inputs: Mapping[Path, str]) -> list[Entry]:
    """The entry of each of ``inputs``, which maps paths to labels, in their order."""
    with ledger.changing():
        sums, known = cache(_checksum), ledger.entries()
        entries = {entry.key: _checked(entry, ledger.folder, sums) for entry in known}
        keys = {source: relative_path(source, ledger.folder) for source in inputs}
        moves = _moves(entries, keys, ledger.folder, sums)
        _apply(moves, entries, keys, ledger)
        names = _Names(ledger.folder, [*entries.values()], [*moves.values()])
        for source, key in keys.items():
            if key not in entries:
                entry = moves.get(source) or Entry(source, names.stem(source, key))
                label = names.label(source, inputs[source])
                entries[key] = Entry(
                    source, entry.output, "", label, key, entry.checksum, _stamp(source)
                )
        _store(ledger, known, entries, listed=set(keys.values()))
        take_stock(ledger)
    return [replace(entries[key], source=source) for source, key in keys.items()]


def _store(ledger: Ledger, known: list[Entry], entries: dict[str, Entry], listed: set[str]) -> None:
    kept = {e for key, e in entries.items() if key in listed or _has_a_trace(e, ledger)}
    stems = {entry.output for entry in kept}
    ledger.rewrite(kept.difference(known), forgotten=(e for e in known if e.output not in stems))


def _checked(entry: Entry, folder: Path, sums: Checksums) -> Entry:
    """With a stamp only if its photograph is still at its path."""
    stamp = _stamp(entry.source)
    if entry.checksum and stamp and stamp == entry.stamp:
        return entry
    document = None if entry.checksum else _document(Outputs(folder, entry.output).case)
    expected = document.checksum if document else entry.checksum
    in_place = not expected or sums(entry.source) == expected
    return replace(entry, checksum=expected, stamp=stamp if in_place else "")


def _moves(
    entries: dict[str, Entry], keys: Mapping[Path, str], folder: Path, sums: Checksums
) -> dict[Path, Entry]:
    """The inputs that are the photographs of entries which have lost theirs."""
    settled = {key for key, entry in entries.items() if entry.checksum and entry.stamp}
    seekers = [source for source, key in keys.items() if key not in settled]
    lost = [entry for entry in entries.values() if entry.checksum and not entry.stamp]
    strays = _stray_cases(folder, entries.values()) if seekers else ()
    return _match(seekers, [*lost, *strays], sums)


def _stray_cases(folder: Path, known: Iterable[Entry]) -> Iterator[Entry]:
    """Cases that no entry has, as after the loss of a ledger."""
    stems = {folded(entry.output) for entry in known}
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        is_stray = folded(path.stem) not in stems and OTHER_VERSION not in path.name
        if is_stray and legible(path.name) == path.name and (document := _document(path)):
            source = followed(document.photograph or "", folder)
            yield Entry(source, path.stem, checksum=document.checksum)


def _match(seekers: Sequence[Path], lost: Sequence[Entry], sums: Checksums) -> dict[Path, Entry]:
    """Pair by contents. Of identical photographs, pair those whose paths end most alike."""
    moves: dict[Path, Entry] = {}
    for depth in range(max((len(entry.source.parts) for entry in lost), default=-1), -1, -1):
        taken, waiting = {entry.output for entry in moves.values()}, defaultdict(list)
        for entry in (entry for entry in lost if entry.output not in taken):
            waiting[entry.checksum, entry.source.parts[::-1][:depth]].append(entry)
        for source in (source for source in seekers if source not in moves):
            if alike := waiting.get((sums(source), source.parts[::-1][:depth])):
                moves[source] = alike.pop(0)
    return moves


def _apply(
    moves: Mapping[Path, Entry], entries: dict[str, Entry], keys: Mapping[Path, str], ledger: Ledger
) -> None:
    """Take the moving entries out, and with them any whose path another photograph has taken."""
    for entry in moves.values():
        entries.pop(entry.key, None)
    for source in moves:
        if ousted := entries.pop(keys[source], None):
            if not _was_read(ledger, ousted) and discard_outputs(ledger, ousted.output):
                continue
            key = f"{ousted.key} (replaced {ousted.output})"
            label = f"{ousted.label} (replaced)"
            entries[key] = replace(
                ousted, key=key, label=label, source=followed(key, ledger.folder)
            )


def _has_a_trace(entry: Entry, ledger: Ledger) -> bool:
    """A mistyped path would otherwise stay in the table for ever."""
    return (
        bool(entry.recipe)
        or os.path.lexists(entry.source)
        or Outputs(ledger.folder, entry.output).case.exists()
        or _was_read(ledger, entry)
    )


def _was_read(ledger: Ledger, entry: Entry) -> bool:
    """A masked reading is a person's work, although the entry's own case holds none."""
    return bool(ledger.readings_of(entry.output).keys() - {AUTOMATIC})


class _Names:
    """Stems and labels that no other entry has, and stems that none of the user's files has."""

    def __init__(self, folder: Path, staying: list[Entry], moving: list[Entry]) -> None:
        self._folder, self._labels = folder, {entry.label for entry in staying}
        self._stems = {folded(entry.output) for entry in (*staying, *moving)}
        files = (*folder.iterdir(), *folder.glob("thumbnails/*"))
        self._files = {folded(path.relative_to(folder).as_posix()) for path in files}

    def stem(self, source: Path, key: str) -> str:
        plain = stem_of(source)
        for attempt in count():
            digest = hashlib.sha256((key * attempt).encode()).hexdigest()[:8]
            outputs = Outputs(self._folder, f"{plain}_{digest}" if attempt else plain)
            names = map(folded, (outputs.case.name, *outputs.names))
            if folded(outputs.stem) not in self._stems and self._files.isdisjoint(names):
                break
        self._stems.add(folded(outputs.stem))
        return outputs.stem

    def label(self, source: Path, label: str) -> str:
        for parent in source.parents[label.count("/") :]:
            if label in self._labels:
                label = f"{legible(parent.name)}/{label}"
        self._labels.add(label)
        return label


def _document(case: Path) -> Document | None:
    with suppress(VesselError):
        return Archive.read(case).document if case.exists() else None
    return None


def _checksum(path: Path) -> str:
    with suppress(OSError):
        return checksum(path) if path.is_file() else ""
    return ""


def _stamp(path: Path) -> str:
    with suppress(OSError):
        facts = path.stat()
        return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_ino}"
    return ""
