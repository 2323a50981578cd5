"""Segment and measure a cohort into one folder."""

from collections.abc import Generator, Mapping
from pathlib import Path

from napari_vesselcrf.batch.job import Job, Outcome, Settings, do_job
from napari_vesselcrf.batch.ledger import open_ledger
from napari_vesselcrf.batch.outputs import write_summaries
from napari_vesselcrf.batch.workers import on_cluster, on_this_machine
from napari_vesselcrf.core.threads import thread_count


def run_cohort(
    inputs: Mapping[Path, str],
    folder: Path,
    settings: Mapping[Path, Settings],
    *,
    report: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[Path, Outcome], None, None]:
    """Yield each input's outcome once it is safely recorded. The tables are written at the end."""
    with open_ledger(folder) as ledger:
        ledger.forget_absent_failures()
        entries = [ledger.enrol(source, label) for source, label in inputs.items()]
        ledger.commit()
        jobs = (Job(entry, ledger.folder, settings[entry.source], report) for entry in entries)
        if scheduler:
            finished = on_cluster(jobs, scheduler)
        elif len(entries) == 1:
            finished = ((job, do_job(job)) for job in jobs)  # sooner than starting a worker
        else:
            finished = on_this_machine(jobs, min(workers or thread_count(), len(entries)))
        try:
            for job, outcome in finished:
                if outcome.row is not None:
                    ledger.record(job.entry.output, outcome.row, outcome.recipe)
                yield job.entry.source, outcome
        finally:
            write_summaries(ledger)
