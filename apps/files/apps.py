from django.apps import AppConfig, apps
from django.db.models.signals import post_delete, post_save


class FilesConfig(AppConfig):
    name = "apps.files"

    def ready(self) -> None:
        from apps.files.services import file_fields, keep_files_of, remove_files_of

        for model in filter(file_fields, apps.get_models()):
            post_save.connect(keep_files_of, model)
            post_delete.connect(remove_files_of, model)
