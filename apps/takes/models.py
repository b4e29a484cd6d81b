from django.db import models
from django.dispatch import Signal

from apps.accounts.models import User
from apps.repertoire.models import Assignment, upload_name
from apps.schools.models import Membership, Role, SchoolClass

# Sent with `take`, inside the transaction, when its result, review or standing has changed.
take_changed = Signal()


class Take(models.Model):
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="takes")
    # The assignment's, kept here so that access is checked without a join.
    school_class = models.ForeignKey(SchoolClass, models.PROTECT, related_name="takes")
    pupil = models.ForeignKey(User, models.PROTECT, related_name="takes")
    recording = models.FileField(upload_to=upload_name)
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
            )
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
