from uuid import uuid4

from django.db import models
from django.dispatch import Signal
from django.utils import timezone

from apps.accounts.models import User
from apps.repertoire.models import Assignment, Piece
from apps.schools.models import Membership, Role, SchoolClass

# Sent with `take`, inside the transaction, when its result, review or standing has changed.
take_changed = Signal()


class Take(models.Model):
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="takes")
    # The assignment's, kept here so that access is checked without a join.
    school_class = models.ForeignKey(SchoolClass, models.PROTECT, related_name="takes")
    pupil = models.ForeignKey(User, models.PROTECT, related_name="takes")
    # Empty until its parts have been joined, and again once it has expired.
    recording = models.FileField(blank=True)
    expired = models.DateTimeField(null=True, blank=True)
    # The SHA-256 of a file that was sent whole, so that sending it twice makes one take.
    checksum = models.CharField(max_length=64, blank=True)
    # In a finger test: the finger, as R2, or the pair, as R1-5.
    test = models.CharField(max_length=4, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    handed_in = models.DateTimeField(null=True, blank=True)
    # While it is in its teachers' queue.
    waiting_since = models.DateTimeField(null=True, blank=True)
    # Each hand's position, where a teacher made this take the pupil's baseline.
    baseline = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                "school_class",
                "waiting_since",
                name="queue",
                condition=models.Q(waiting_since__isnull=False),
            ),
            models.Index("created", name="to_expire", condition=models.Q(expired=None)),
        ]

    def __str__(self) -> str:
        return f"{self.pupil}: {self.assignment}"

    @property
    def address(self) -> str:
        return f"/takes/{self.id}/"

    def member(self) -> models.QuerySet[Membership]:
        """The pupil's one membership of this school."""
        return Membership.objects.filter(
            person=self.pupil_id, school=self.school_class.school_id, role=Role.PUPIL
        )

    def announce(self) -> None:
        take_changed.send(Take, take=self)


class Upload(models.Model):
    """A recording that arrives in parts. With no pupil, it is a teacher's own, for a piece."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    sender = models.ForeignKey(User, models.CASCADE, related_name="uploads")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    pupil = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="uploads")
    # In bytes. A live performance has none.
    size = models.PositiveBigIntegerField(null=True)
    received = models.PositiveBigIntegerField(default=0)
    # How the sender knows this file again.
    label = models.CharField(max_length=100, blank=True)
    # Of a live performance: the one connection that may add to it, and its counts so far.
    connection = models.PositiveIntegerField(default=0)
    tally = models.JSONField(default=dict)
    # What it became.
    take = models.OneToOneField(Take, models.CASCADE, null=True, related_name="upload")
    piece = models.OneToOneField(Piece, models.CASCADE, null=True, related_name="upload")
    touched = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-touched"]

    def __str__(self) -> str:
        return f"Upload by {self.sender}"

    @property
    def is_live(self) -> bool:
        return self.size is None


class Part(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    start = models.PositiveBigIntegerField()
    file = models.FileField()

    def __str__(self) -> str:
        return f"From byte {self.start}"
