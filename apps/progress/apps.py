from django.apps import AppConfig
from django.db.models.signals import post_delete, post_migrate


class ProgressConfig(AppConfig):
    name = "apps.progress"

    def ready(self) -> None:
        from apps.progress.services import forget, summarise, summarise_the_rest
        from apps.takes.models import take_changed

        take_changed.connect(summarise)
        post_delete.connect(forget, "progress.Summary")
        post_migrate.connect(summarise_the_rest, sender=self)
