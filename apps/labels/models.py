from django.db import models

from apps.schools.models import School


class Weights(models.Model):
    """Hand networks that were tuned on one school's labels, for that school alone."""

    school = models.ForeignKey(School, models.CASCADE, related_name="tuned_weights")
    folder = models.CharField(max_length=100)
    # Rows of figure, old and new.
    comparison = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "weights"

    def __str__(self) -> str:
        return self.folder
