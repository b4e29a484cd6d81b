from celery import shared_task

from apps.notifications import services


@shared_task(name="notifications.mail")
def mail() -> None:
    services.send_waiting_mail()
