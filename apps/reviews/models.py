from django.core.validators import MaxValueValidator
from django.db import models

from apps.accounts.models import User
from apps.takes.models import Take


class Review(models.Model):
    """The teacher's last word. No analysis ever changes it."""

    take = models.OneToOneField(Take, models.CASCADE, related_name="review")
    teacher = models.ForeignKey(User, models.PROTECT, related_name="reviews")
    mark = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(100)]
    )
    comment = models.TextField(max_length=4000, blank=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Review of {self.take}"
