"""Segment and measure a cohort into one folder."""

from collections import defaultdict
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from napari_vesselcrf.batch.enrolment import enrol
from napari_vesselcrf.batch.folder import (
    check_folder_is_free,
    publish,
    publish_failure,
    sweep,
)
from napari_vesselcrf.batch.job import Job, Outcome, Settings, do_job
from napari_vesselcrf.batch.ledger import Entry, Ledger, TableRow, open_ledger
from napari_vesselcrf.batch.outputs import Outputs, Staged
from napari_vesselcrf.batch.summaries import write_summaries
from napari_vesselcrf.batch.workers import on_cluster, on_this_machine
from napari_vesselcrf.case.writer import locked, stored
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.threads import thread_count
from napari_vesselcrf.io.file_tables import Say, say_nothing
from napari_vesselcrf.io.names import listing


def run_cohort(
    inputs: Mapping[Path, str],
    folder: Path,
    settings: Settings,
    *,
    table: Mapping[Path, TableRow] | None = None,
    report: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    say: Say = say_nothing,
) -> Generator[tuple[Path, Outcome], None, None]:
    """Yield each input's outcome once it is safely recorded. The tables are written at the end.

    Parameters
    ----------
    inputs : each photograph's label, by its path
    folder : for the outputs
    settings : for every input
    table : the inputs' rows of the user's own table, in place of those of any earlier one
    report : also write each photograph's report
    workers : how many processes; one for each core by default
    scheduler : the address of a Dask scheduler to use instead
    say : hears of inputs that are copies of one another
    """
    check_folder_is_free(folder)
    with open_ledger(folder) as ledger:
        sweep(ledger.folder)
        entries = enrol(ledger, inputs)
        if table is not None:
            with ledger.changing():
                no_row = TableRow({}, {})
                ledger.set_table_rows({e.output: table.get(e.source, no_row) for e in entries})
        jobs = (
            Job(entry, ledger.folder, _settings(ledger, entry, settings, table is None), report)
            for entry in entries
        )
        unsettled, table_is_safe = {entry.output for entry in entries}, False
        if scheduler:
            finished = on_cluster(jobs, scheduler)
        elif len(entries) == 1:
            finished = ((job, do_job(job)) for job in jobs)  # sooner than starting a worker
        else:
            finished = on_this_machine(jobs, min(workers or thread_count(), len(entries)))
        try:
            for job, outcome in finished:
                if outcome.staged and not table_is_safe:  # a kill must not leave old rows on show
                    _withdraw_rows(ledger, unsettled, outcome.staged)
                    table_is_safe = True
                unsettled.discard(job.entry.output)
                yield job.entry.source, _record(ledger, job, outcome)
        finally:
            write_summaries(ledger)
        for labels in _copies(ledger):
            say(f"These are copies of one photograph, and each has a row: {listing(labels)}.")


def _settings(ledger: Ledger, entry: Entry, options: Settings, table_is_old: bool) -> Settings:
    """A table overrules the options of its own run, but not those of a later one."""
    given = ledger.table_row(entry.output).settings
    unset = {name: value for name, value in given.items() if getattr(options, name) is None}
    return replace(options, **(unset if table_is_old else given))


def _copies(ledger: Ledger) -> list[list[str]]:
    labels = defaultdict(list)
    for entry in ledger.entries():
        labels[entry.checksum].append(entry.label)
    return [same for checksum, same in labels.items() if checksum and len(same) > 1]


def _withdraw_rows(ledger: Ledger, stems: set[str], waiting: Staged) -> None:
    try:
        write_summaries(ledger, stems)
    except VesselError:
        waiting.discard()
        raise


def _record(ledger: Ledger, job: Job, outcome: Outcome) -> Outcome:
    stem = job.entry.output
    with locked(ledger.folder):
        if outcome.staged and outcome.staged.case and _is_overtaken(job, outcome):
            outcome.staged.discard()
            outcome = do_job(job)
        if (staged := outcome.staged) and staged.case:
            publish(ledger, stem, staged, outcome.recipe, seen=[staged.fingerprint])
        elif staged:
            publish_failure(ledger, stem, staged.row)
    return outcome


def _is_overtaken(job: Job, outcome: Outcome) -> bool:
    """Whether somebody saved the case while the job ran."""
    with suppress(VesselError):
        present = stored(Outputs(job.folder, job.entry.output).case)
        if outcome.kept and outcome.staged:
            return present is None or present.fingerprint != outcome.staged.fingerprint
        return present is not None and present.document.record.holds_work
    return True
