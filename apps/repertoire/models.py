from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.schools.models import Membership, School, SchoolClass


class Piece(models.Model):
    """One reference. A piece's further performances, such as a slow one, name it as `original`."""

    school = models.ForeignKey(School, models.PROTECT, related_name="pieces")
    title = models.CharField(_("title"), max_length=200)
    original = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="performances"
    )
    recording = models.FileField(blank=True)
    score = models.FileField(blank=True)
    # A PDF or a photo of the printed score, for people to read.
    sheet = models.FileField(blank=True)
    # The seconds of the upload that are kept, as [start, end]; empty for all of it.
    trim = models.JSONField(default=list, blank=True)
    # In the teacher's recording: the seconds at which bars start, and [seconds, name] of sections.
    bar_lines = models.JSONField(default=list, blank=True)
    sections = models.JSONField(default=list, blank=True)
    # A teacher's corrections of what was heard, each as [onset, pitch].
    added_notes = models.JSONField(default=list, blank=True)
    removed_notes = models.JSONField(default=list, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["title", "id"]

    def __str__(self) -> str:
        return self.title


class Hands(models.TextChoices):
    BOTH = "both", _("Both hands")
    LEFT = "left", _("Left hand")
    RIGHT = "right", _("Right hand")


class View(models.TextChoices):
    ANY = "any", _("Any view")
    SIDE = "side", _("From the side, for hand shape")
    ABOVE = "above", _("From above, for fingering")


class Kind(models.TextChoices):
    MUSIC = "music", _("Music")
    DEXTERITY = "dexterity", _("Dexterity test")
    SPAN = "span", _("Span test")


class WasSet(models.Manager["Assignment"]):
    def get_queryset(self) -> models.QuerySet["Assignment"]:
        return super().get_queryset().filter(is_standing=False)


def _optional_number(label: Any, least: int, most: int, **options: Any) -> Any:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.IntegerField(label, null=True, blank=True, validators=limits, **options)


class Assignment(models.Model):
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.MUSIC)
    # Nobody set it: it holds the finger tests that a class's pupils take by themselves.
    is_standing = models.BooleanField(default=False, editable=False)
    # Music with no piece is for the teacher's ear alone.
    piece = models.ForeignKey(
        Piece, models.PROTECT, null=True, blank=True, related_name="assignments"
    )
    school_class = models.ForeignKey(
        SchoolClass, models.PROTECT, related_name="assignments", verbose_name=_("class")
    )
    # Nobody means the whole class.
    pupils = models.ManyToManyField(Membership, blank=True, related_name="assignments")
    title = models.CharField(_("title"), max_length=200, blank=True)
    instructions = models.TextField(_("instructions"), max_length=2000, blank=True)
    due = models.DateField(_("due"), null=True, blank=True)
    first_bar = _optional_number(_("from bar"), 0, 5000)
    last_bar = _optional_number(_("to bar"), 0, 5000)
    start = models.FloatField(
        _("from second"), null=True, blank=True, validators=[MinValueValidator(0)]
    )
    end = models.FloatField(
        _("to second"), null=True, blank=True, validators=[MinValueValidator(0)]
    )
    hands = models.CharField(_("hands"), max_length=10, choices=Hands, default=Hands.BOTH)
    tempo = _optional_number(_("target tempo"), 20, 300, help_text=_("Beats a minute."))
    view = models.CharField(_("camera"), max_length=10, choices=View, default=View.ANY)
    # From 0 to 100 for each measure. One that isn't named has its usual weight.
    weights = models.JSONField(default=dict, blank=True)
    pass_mark = _optional_number(_("pass mark"), 0, 100)
    created = models.DateTimeField(auto_now_add=True)

    objects = WasSet()
    every = models.Manager()  # noqa: DJ012

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["school_class", "kind"],
                condition=models.Q(is_standing=True),
                name="one_standing_test",
            )
        ]

    def __str__(self) -> str:
        return self.title
