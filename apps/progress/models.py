"""Small copies of results, so that a school's figures never read an analysis."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.repertoire.models import Assignment
from apps.schools.models import School, SchoolClass
from apps.takes.models import Take

STANDINGS = {
    "not_set": "",
    "not_started": _("not started"),
    "practising": _("practising"),
    "waiting": _("handed in"),
    "reviewed": _("reviewed"),
    "accepted": _("accepted"),
    "again": _("try again"),
}


class Summary(models.Model):
    take = models.OneToOneField(Take, models.CASCADE, primary_key=True, related_name="summary")
    school = models.ForeignKey(School, models.CASCADE, db_index=False, related_name="+")
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, db_index=False, related_name="+")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    pupil = models.ForeignKey(User, models.CASCADE, related_name="+")
    # In the school's time zone.
    day = models.DateField()
    seconds = models.FloatField(default=0)
    # The teacher's mark, or else the machine's score without the findings that were dismissed.
    score = models.FloatField(null=True)
    # Empty for a try that wasn't handed in; else waiting, reviewed, accepted or again.
    standing = models.CharField(max_length=10, blank=True)
    # Each judged measure's score; the kinds of fault; the bars or moments with a mistake.
    measures = models.JSONField(default=dict)
    faults = models.JSONField(default=list)
    places = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["school_class", "day"]),
            models.Index(fields=["school", "day"]),
        ]

    def __str__(self) -> str:
        return f"Summary of take {self.take_id}"

    @property
    def standing_label(self) -> str:
        return str(STANDINGS[self.standing])


class ClassDay(models.Model):
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, db_index=False, related_name="+")
    day = models.DateField()
    # The Monday of its week.
    week = models.DateField()
    takes = models.PositiveIntegerField()
    seconds = models.FloatField()
    scored = models.PositiveIntegerField()
    score_sum = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["school_class", "day"], name="one_row_a_class_day")
        ]

    def __str__(self) -> str:
        return f"{self.school_class} on {self.day}"
