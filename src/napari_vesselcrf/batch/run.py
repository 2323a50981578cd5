"""Segment and measure a cohort into one folder."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from pathlib import Path

from napari_vesselcrf.batch.enrolment import enrol
from napari_vesselcrf.batch.folder import (
    check_folder_is_free,
    publish,
    publish_failure,
    sweep,
)
from napari_vesselcrf.batch.job import Job, Outcome, Settings, do_job
from napari_vesselcrf.batch.ledger import Ledger, open_ledger
from napari_vesselcrf.batch.outputs import Outputs, Staged
from napari_vesselcrf.batch.summaries import write_summaries
from napari_vesselcrf.batch.workers import on_cluster, on_this_machine
from napari_vesselcrf.case.writer import locked, stored
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.threads import thread_count
from napari_vesselcrf.export.rows import Row


def run_cohort(
    inputs: Mapping[Path, str],
    folder: Path,
    settings: Mapping[Path, Settings],
    *,
    extras: Mapping[Path, Row] | None = None,
    report: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[Path, Outcome], None, None]:
    """Yield each input's outcome once it is safely recorded. The tables are written at the end.

    Parameters
    ----------
    inputs : each photograph's label, by its path
    folder : for the outputs
    settings : for each input
    extras : cells of the user's own to add to the inputs' rows, in place of any earlier ones
    report : also write each photograph's report
    workers : how many processes; one for each core by default
    scheduler : the address of a Dask scheduler to use instead
    """
    check_folder_is_free(folder)
    with open_ledger(folder) as ledger:
        sweep(ledger.folder)
        entries = enrol(ledger, inputs)
        if extras is not None:
            with ledger.changing():
                ledger.set_extras({e.output: extras.get(e.source, {}) for e in entries})
        jobs = (Job(entry, ledger.folder, settings[entry.source], report) for entry in entries)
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
