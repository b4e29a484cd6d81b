from celery import shared_task

from apps.privacy.erasing import expire_recordings


@shared_task(name="privacy.expire")
def expire() -> None:
    expire_recordings()
