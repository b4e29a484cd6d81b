from django.apps import AppConfig


class FingerTestsConfig(AppConfig):
    name = "apps.finger_tests"

    def ready(self) -> None:
        from apps.finger_tests.services import note_measurement
        from apps.takes.models import take_changed

        take_changed.connect(note_measurement)
