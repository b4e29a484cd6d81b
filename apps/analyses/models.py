from django.db import models
from django.utils import timezone

from apps.repertoire.models import Piece
from apps.schools.models import School
from apps.takes.models import Take
from ml.text import gettext

OUR_FAULT = gettext(
    "Something went wrong on our side while analysing this, so please tell whoever runs Toccata."
)
DISK_FULL = gettext(
    "The server's disk is full. This recording is kept: whoever runs Toccata can try it again."
)
# After any other error, trying again would give the same one.
OUR_FAULTS = (OUR_FAULT, DISK_FULL)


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
    queued = models.DateTimeField(default=timezone.now)
    # The round in which it is served. Each class has one job a round.
    turn = models.PositiveBigIntegerField(default=0)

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
    def school(self) -> School:
        if self.piece:
            return self.piece.school
        assert self.take
        return self.take.school_class.school

    @property
    def can_be_retried(self) -> bool:
        return self.state == State.FAILED and self.error in OUR_FAULTS

    @property
    def is_finished(self) -> bool:
        return self.state in (State.DONE, State.FAILED)
