from django.db import models


class LooseFile(models.Model):
    """A stored file that no row names: it is being written, or is on its way out."""

    name = models.CharField(max_length=100, primary_key=True)
    delete_after = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.name


class Hold(models.Model):
    """While a backup runs, no file is deleted."""

    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Hold until {self.until}"
