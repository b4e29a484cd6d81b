from celery import Celery

app = Celery(
    "toccata", include=[f"apps.{name}.tasks" for name in ("analyses", "notifications", "privacy")]
)
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
