from celery import shared_task

from apps.analyses import jobs


@shared_task(name="analyses.work")
def work() -> None:
    jobs.work()
