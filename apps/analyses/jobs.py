"""Claims jobs, holds them while they run, and survives workers that die."""

import errno
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.analyses.analysing import analyse
from apps.analyses.models import DISK_FULL, OUR_FAULT, OUR_FAULTS, Analysis, State
from apps.files import services as files
from apps.takes.models import Take
from apps.takes.services import replace_earlier, take_out_of_queue
from ml.types import UnusableFileError

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=settings.LEASE_SECONDS)
HEARTBEAT_SECONDS = 0.4
LONGEST_SECONDS = 2 * 3600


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
            .order_by(F("duration").asc(nulls_first=True), "turn", "id")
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
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            _finish(job, _ours(job), state=State.FAILED, error=DISK_FULL)
        # Unless it was erased meanwhile, the lease runs out, and it is tried again if it may be.
        elif _ours(job).exists():
            log.exception("Analysis %s failed", job.id)
    else:
        made = [field for field in files.file_fields(Analysis) if field in outcome]
        with transaction.atomic():
            if _finish(job, _ours(job), state=State.DONE, progress=1, **outcome):
                files.keep(*(outcome[field] for field in made))
                files.remove(*(getattr(job, field).name for field in made))
            else:
                files.remove(*(outcome[field] for field in made))


@transaction.atomic
def _finish(job: Analysis, row: QuerySet[Analysis], **fields: object) -> bool:
    if not row.update(**fields):
        return False
    if take := job.take_id and Take.objects.get(id=job.take_id):
        # Work that was handed in on time stays so, when the failure is ours.
        is_unusable = fields.get("error") not in (None, *OUR_FAULTS)
        if take.handed_in and fields["state"] == State.DONE:
            replace_earlier(take)
        elif take.handed_in and is_unusable and not hasattr(take, "review"):
            take_out_of_queue(take, is_handed_in=False)
        take.announce()
    return True


def _ours(job: Analysis) -> QuerySet[Analysis]:
    return Analysis.objects.filter(id=job.id, attempt=job.attempt, state=State.RUNNING)


@contextmanager
def _heartbeat(job: Analysis) -> Iterator[Callable[[float], None]]:
    finished, began = threading.Event(), time.monotonic()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            if time.monotonic() - began > LONGEST_SECONDS:
                # Nothing else stops a decoder that hangs. Celery starts another process.
                _finish(job, _ours(job), state=State.FAILED, error=OUR_FAULT)
                os._exit(1)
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
