from typing import Any

from django.db import migrations

from apps.schools.models import class_code


def upgrade(apps: Any, schema_editor: Any) -> None:
    # These schools were recording before Toccata asked for consent, and carry on.
    apps.get_model("schools", "School").objects.update(needs_consent=False)
    for group in apps.get_model("schools", "SchoolClass").objects.all():
        group.code = class_code()
        group.save()
    places = apps.get_model("schools", "Enrolment").objects
    for person, school, role in set(places.values_list("person", "school_class__school", "role")):
        apps.get_model("schools", "Membership").objects.create(
            person_id=person, school_id=school, role=role
        )


class Migration(migrations.Migration):
    dependencies = [("schools", "0002_school_life")]
    operations = [migrations.RunPython(upgrade)]
