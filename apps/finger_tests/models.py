from django.db import models
from django.utils import timezone

from apps.accounts.models import User
from apps.schools.models import Membership, School
from apps.takes.models import Take


class Measurement(models.Model):
    pupil = models.ForeignKey(Membership, models.CASCADE, related_name="measurements")
    # A finger, as R2, or a pair of them, as R1-5.
    test = models.CharField(max_length=4)
    # Milliseconds for a finger, and semitones for a pair.
    value = models.PositiveIntegerField()
    # It was either heard in a take, or typed in by a teacher.
    take = models.OneToOneField(Take, models.CASCADE, null=True, related_name="measurement")
    teacher = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    # Of this pupil and test, so that a school's figures read one row for each finger.
    is_latest = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.pupil}, {self.test}"


class SchoolNorms(models.Model):
    """In place of the paper's."""

    school = models.OneToOneField(School, models.CASCADE, related_name="norms")
    mean = models.FloatField()
    deviation = models.FloatField()
    created = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "school norms"

    def __str__(self) -> str:
        return f"Norms of {self.school}"
