"""Claims jobs, holds them while they run, and survives workers that die."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.analyses.analysing import analyse, discard
from apps.analyses.models import Analysis, State
from apps.takes.models import Take
from apps.takes.services import replace_earlier, take_out_of_queue
from ml.text import gettext
from ml.types import UnusableFileError

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
HEARTBEAT_SECONDS = 0.4
OUR_FAULT = gettext(
    "Something went wrong on our side while analysing this, so please tell whoever runs Toccata."
)


def work() -> None:
    while job := claim():
        run(job)


def claim() -> Analysis | None:
    while True:
        now = timezone.now()
        waiting = Analysis.objects.filter(
            Q(state=State.QUEUED) | Q(state=State.RUNNING, lease_ends__lt=now)
        )
        # New uploads come before takes that are only being judged again.
        if not (
            job := waiting.defer("result")
            .order_by(F("duration").asc(nulls_first=True), "id")
            .first()
        ):
            return None
        unclaimed = waiting.filter(id=job.id, attempt=job.attempt)
        job.attempt += 1
        if not job.tries_left:
            _finish(job, unclaimed, state=State.FAILED, error=OUR_FAULT, attempt=job.attempt)
        elif unclaimed.update(
            state=State.RUNNING,
            attempt=job.attempt,
            tries_left=job.tries_left - 1,
            lease_ends=now + LEASE,
            progress=0,
        ):
            return job


def run(job: Analysis) -> None:
    try:
        with _heartbeat(job) as report_progress:
            outcome = analyse(job, report_progress)
    except UnusableFileError as error:
        _finish(job, _ours(job), state=State.FAILED, error=str(error))
    except Exception:
        # The lease runs out, and the job is tried again while it has tries left.
        log.exception("Analysis %s failed", job.id)
    else:
        is_kept = _finish(job, _ours(job), state=State.DONE, progress=1, **outcome)
        # Either the files that were just made, or those that they replace.
        discard({field: str(getattr(job, field)) for field in outcome} if is_kept else outcome)


@transaction.atomic
def _finish(job: Analysis, row: QuerySet[Analysis], **fields: object) -> bool:
    if not row.update(**fields):
        return False
    if take := job.take and Take.objects.get(id=job.take.id):
        if take.handed_in and fields["state"] == State.DONE:
            replace_earlier(take)
        elif take.handed_in and not hasattr(take, "review"):
            take_out_of_queue(take, is_handed_in=False)
        take.announce()
    return True


def _ours(job: Analysis) -> QuerySet[Analysis]:
    return Analysis.objects.filter(id=job.id, attempt=job.attempt, state=State.RUNNING)


@contextmanager
def _heartbeat(job: Analysis) -> Iterator[Callable[[float], None]]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                _ours(job).update(progress=job.progress, lease_ends=timezone.now() + LEASE)
            except DatabaseError:
                log.exception("Analysis %s missed a heartbeat", job.id)
                connection.close()
        connection.close()

    def report_progress(share: float) -> None:
        job.progress = round(share, 2)

    report_progress(0)
    heart = threading.Thread(target=beat)
    heart.start()
    try:
        yield report_progress
    finally:
        finished.set()
        heart.join()
