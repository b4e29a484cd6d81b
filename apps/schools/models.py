from datetime import date, timedelta
from functools import cache
from secrets import token_urlsafe
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.accounts.services import plain_text

INVITATIONS_LAST = timedelta(days=30)


@cache
def time_zones() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if name != "localtime")
    return [(name, name.replace("_", " ")) for name in names]


def usual_time_zone() -> str:
    return settings.TIME_ZONE


def class_code() -> str:
    return plain_text(7).upper()


class School(models.Model):
    name = models.CharField(_("school's name"), max_length=200, unique=True)
    time_zone = models.CharField(
        _("time zone"), max_length=64, choices=time_zones, default=usual_time_zone
    )
    needs_consent = models.BooleanField(_("record a pupil only with consent"), default=True)
    keep_videos_days = models.PositiveSmallIntegerField(
        _("delete recordings after this many days"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text=_("Scores, findings and reviews stay. Empty keeps recordings for good."),
    )
    # The folder of the tuned weights in use; empty for the shipped ones.
    weights = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)


class Term(models.Model):
    school = models.ForeignKey(School, models.CASCADE, related_name="terms")
    name = models.CharField(_("term's name"), max_length=100)
    starts = models.DateField(_("first day"))
    ends = models.DateField(_("last day"))

    class Meta:
        ordering = ["-starts"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if (
            self.starts
            and self.ends
            and not timedelta(0) <= self.ends - self.starts <= timedelta(366)
        ):
            raise ValidationError(_("A term ends after it starts, and within a year."))


class SchoolClass(models.Model):
    school = models.ForeignKey(School, models.PROTECT, related_name="classes")
    name = models.CharField(_("class's name"), max_length=200)
    code = models.CharField(max_length=10, unique=True, default=class_code)
    is_closed = models.BooleanField(
        _("closed"), default=False, help_text=_("It gets no more work, and keeps its history.")
    )

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["school", "name"],
                name="one_class_of_a_name",
                violation_error_message=_("This school has a class of that name already."),
            )
        ]

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    ADMIN = "admin", _("admin")
    TEACHER = "teacher", _("teacher")
    PUPIL = "pupil", _("pupil")
    GUARDIAN = "guardian", _("guardian")


class Membership(models.Model):
    """A role belongs here and not to the person: a teacher in one school may learn in another."""

    person = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    school = models.ForeignKey(School, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    has_left = models.BooleanField(default=False)
    # The rest is for pupils.
    external_id = models.CharField(max_length=100, blank=True)
    sign_in_name = models.CharField(max_length=60, blank=True)
    guardians = models.ManyToManyField(User, related_name="children", blank=True)
    # None until somebody has answered.
    may_record = models.BooleanField(null=True, blank=True)
    may_train = models.BooleanField(default=False)
    consent_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    consent_at = models.DateTimeField(null=True, blank=True)
    # The semitones that each pair of fingers reaches, as last measured.
    spans = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["person__first_name", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["person", "school", "role"], name="one_membership_a_role"
            ),
            models.UniqueConstraint(
                fields=["school", "sign_in_name"],
                condition=~models.Q(sign_in_name=""),
                name="one_pupil_a_sign_in_name",
            ),
        ]

    def __str__(self) -> str:
        return str(self.person)

    @property
    def can_be_recorded(self) -> bool:
        """A refusal holds even in a school that doesn't ask."""
        return not self.school.needs_consent if self.may_record is None else self.may_record


class Enrolment(models.Model):
    """A member's time in a class. It ends and is never deleted, so that history is kept."""

    person = models.ForeignKey(User, models.CASCADE, related_name="enrolments")
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="enrolments")
    role = models.CharField(max_length=20, choices=Role)
    began = models.DateTimeField(default=timezone.now)
    ended = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["person", "school_class"],
                condition=models.Q(ended=None),
                name="one_role_a_class",
            )
        ]

    def __str__(self) -> str:
        return f"{self.person}, {self.role} in {self.school_class}"


class Invitation(models.Model):
    school = models.ForeignKey(School, models.CASCADE, related_name="invitations")
    email = models.EmailField(_("e-mail address"))
    role = models.CharField(_("role"), max_length=20, choices=Role)
    classes = models.ManyToManyField(SchoolClass, blank=True, related_name="+")
    children = models.ManyToManyField(Membership, blank=True, related_name="+")
    secret = models.CharField(max_length=50, unique=True, default=token_urlsafe)
    sent = models.DateTimeField(default=timezone.now)
    accepted_by = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.email

    @property
    def address(self) -> str:
        return f"/invitations/{self.secret}/"
