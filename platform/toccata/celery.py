from celery import Celery

app = Celery("toccata", include=["apps.analyses.tasks", "apps.notifications.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
