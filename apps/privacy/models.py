from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.schools.models import School


class Deed(models.TextChoices):
    WATCHED = "watched", _("watched")
    WATCHED_LIVE = "watched_live", _("watched live")
    RECORDED = "recorded", _("recorded")
    HANDED_IN = "handed_in", _("handed in")
    REVIEWED = "reviewed", _("reviewed")
    COMMENTED = "commented", _("commented on")
    CONSENTED = "consented", _("changed consent")
    MADE_CARDS = "made_cards", _("made new passwords")
    INVITED = "invited", _("invited someone")
    EXPORTED = "exported", _("exported")
    CHANGED = "changed", _("changed")
    REMOVED = "removed", _("removed")
    ERASED = "erased", _("erased a pupil")


class AuditEntry(models.Model):
    """Its text never holds a pupil's name, so that it can outlive their erasure."""

    school = models.ForeignKey(School, models.CASCADE, db_index=False, related_name="audit")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    deed = models.CharField(max_length=20, choices=Deed)
    pupil = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    about = models.CharField(max_length=300, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["school", "id"])]
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.actor} {self.get_deed_display()} {self.about}"
