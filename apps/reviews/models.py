"""What teachers and pupils say about a take. No analysis ever changes any of it."""

from django.core.validators import MaxValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.takes.models import Take


class Outcome(models.TextChoices):
    ACCEPTED = "accepted", _("Accepted")
    AGAIN = "again", _("Try again")


class Review(models.Model):
    """The teacher's last word."""

    take = models.OneToOneField(Take, models.CASCADE, related_name="review")
    teacher = models.ForeignKey(User, models.PROTECT, related_name="reviews")
    mark = models.PositiveSmallIntegerField(
        _("mark"), null=True, blank=True, validators=[MaxValueValidator(100)]
    )
    comment = models.TextField(_("comment"), max_length=4000, blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Review of {self.take}"


class Comment(models.Model):
    take = models.ForeignKey(Take, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # The second of the take that it is about.
    time = models.FloatField(null=True, blank=True)
    text = models.TextField(_("comment"), max_length=2000, blank=True)
    voice = models.FileField(blank=True)
    reply_to = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="replies"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Verdict(models.TextChoices):
    CONFIRMED = "confirmed", _("Confirmed")
    DISMISSED = "dismissed", _("Dismissed")
    ADDED = "added", _("Added by the teacher")
    DISPUTED = "disputed", _("“I played that right”")


class Ruling(models.Model):
    """On one finding, which it names by what it says, since a new analysis numbers them anew."""

    take = models.ForeignKey(Take, models.CASCADE, related_name="rulings")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=10, choices=Verdict)
    kind = models.CharField(max_length=30)
    time = models.FloatField()
    end = models.FloatField()
    pitch = models.SmallIntegerField(null=True, blank=True)
    expected = models.SmallIntegerField(null=True, blank=True)
    hand = models.CharField(max_length=5, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.verdict}"


class JointCorrection(models.Model):
    take = models.ForeignKey(Take, models.CASCADE, related_name="joint_corrections")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # A row of the take's stored sight: one hand in one frame.
    row = models.PositiveIntegerField()
    # From a joint's number to its true [x, y].
    moved = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["take", "row"], name="one_correction_a_hand")
        ]

    def __str__(self) -> str:
        return f"Joints of {self.take}"
