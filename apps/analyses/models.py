from django.db import models

from apps.repertoire.models import Piece
from apps.takes.models import Take


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Analysis(models.Model):
    """Of a piece's reference or of a take. This row is the job; a message only wakes a worker."""

    piece = models.OneToOneField(Piece, models.CASCADE, null=True, related_name="analysis")
    take = models.OneToOneField(Take, models.CASCADE, null=True, related_name="analysis")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    # Only ever grows. A worker writes only while this is the number that it claimed.
    attempt = models.PositiveIntegerField(default=0)
    tries_left = models.PositiveSmallIntegerField(default=3)
    lease_ends = models.DateTimeField(null=True)

    duration = models.FloatField(null=True)
    performance = models.FileField(blank=True)
    playable = models.FileField(blank=True)
    hands = models.FileField(blank=True)
    notation = models.FileField(blank=True)
    overall = models.FloatField(null=True)
    # As `toccata assess --json` prints it.
    result = models.JSONField(null=True)
    # Instead, for a finger test.
    measurement = models.JSONField(null=True)

    class Meta:
        verbose_name_plural = "analyses"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(piece=None, take__isnull=False)
                | models.Q(take=None, piece__isnull=False),
                name="of_a_piece_or_a_take",
            )
        ]

    def __str__(self) -> str:
        return f"Analysis of {self.piece or self.take}"

    @property
    def is_finished(self) -> bool:
        return self.state in (State.DONE, State.FAILED)
