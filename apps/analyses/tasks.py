from celery import shared_task

from apps.analyses import jobs, practice, recordings
from apps.files.services import clear_scratch, sweep
from apps.takes.uploads import forget_old_uploads


@shared_task(name="analyses.work")
def work() -> None:
    jobs.work()


@shared_task(name="analyses.tidy")
def tidy() -> None:
    practice.finish_abandoned()
    forget_old_uploads()
    sweep()
    clear_scratch()


@shared_task(name="analyses.clean")
def clean() -> None:
    recordings.clean_earlier_recordings()
