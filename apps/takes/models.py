from django.db import models

from apps.accounts.models import User
from apps.repertoire.models import Assignment, upload_name


class Take(models.Model):
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="takes")
    pupil = models.ForeignKey(User, models.PROTECT, related_name="takes")
    recording = models.FileField(upload_to=upload_name)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.pupil} plays {self.assignment.piece}"
