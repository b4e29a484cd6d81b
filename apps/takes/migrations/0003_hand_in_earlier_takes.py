from typing import Any

from django.db import migrations
from django.db.models import F


def upgrade(apps: Any, schema_editor: Any) -> None:
    takes = apps.get_model("takes", "Take").objects
    for work in apps.get_model("repertoire", "Assignment").objects.select_related("piece"):
        work.title = work.piece.title
        work.save()
        takes.filter(assignment=work).update(school_class=work.school_class_id)
    usable = takes.exclude(analysis__state="failed")
    usable.update(handed_in=F("created"))
    usable.filter(review=None).update(waiting_since=F("created"))
    # Someone whose role was changed to teacher keeps the takes that they sent as a pupil.
    for person, school in set(takes.values_list("pupil", "school_class__school")):
        apps.get_model("schools", "Membership").objects.get_or_create(
            person_id=person, school_id=school, role="pupil"
        )


class Migration(migrations.Migration):
    dependencies = [("takes", "0002_school_life"), ("reviews", "0002_school_life"), ("analyses", "0001_initial"), ("schools", "0003_members_and_codes")]
    operations = [migrations.RunPython(upgrade)]
