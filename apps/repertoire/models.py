from uuid import uuid4

from django.db import models

from apps.schools.models import School, SchoolClass


def upload_name(instance: models.Model, filename: str) -> str:
    """A file's own name often holds a child's, and its content says what kind it is."""
    return f"uploads/{uuid4().hex}"


class Piece(models.Model):
    school = models.ForeignKey(School, models.PROTECT, related_name="pieces")
    title = models.CharField(max_length=200)
    recording = models.FileField(upload_to=upload_name, blank=True)
    score = models.FileField(upload_to=upload_name, blank=True)
    # In the teacher's recording: the seconds at which bars start, and [seconds, name] of sections.
    bar_lines = models.JSONField(default=list, blank=True)
    sections = models.JSONField(default=list, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["title", "id"]

    def __str__(self) -> str:
        return self.title


class Assignment(models.Model):
    piece = models.ForeignKey(Piece, models.PROTECT, related_name="assignments")
    school_class = models.ForeignKey(
        SchoolClass, models.PROTECT, related_name="assignments", verbose_name="class"
    )
    instructions = models.TextField(max_length=2000, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.piece} for {self.school_class}"
