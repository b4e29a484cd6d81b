from django.db import models

from apps.accounts.models import User


class School(models.Model):
    name = models.CharField(max_length=200, unique=True)

    def __str__(self) -> str:
        return self.name


class SchoolClass(models.Model):
    school = models.ForeignKey(School, models.PROTECT, related_name="classes")
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["school", "name"], name="one_class_of_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    TEACHER = "teacher"
    PUPIL = "pupil"


class Enrolment(models.Model):
    """A role belongs here and not to the person: a teacher in one class may learn in another."""

    person = models.ForeignKey(User, models.CASCADE, related_name="enrolments")
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="enrolments")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["person", "school_class"], name="one_role_a_class")
        ]

    def __str__(self) -> str:
        return f"{self.person}, {self.role} in {self.school_class}"
