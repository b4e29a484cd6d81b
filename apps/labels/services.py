import json
from pathlib import Path
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from apps.labels.models import Weights
from apps.schools.models import School
from apps.schools.services import saved
from ml.weights.runner import TUNABLE


def add_weights(school: School, source: Path) -> Weights:
    """`source` is what fine-tuning wrote. They aren't used until an admin switches to them."""
    comparison, folder = json.loads((source / "comparison.json").read_text()), uuid4().hex
    for file in (source / f"{name}.onnx" for name in TUNABLE):
        default_storage.save(f"weights/{folder}/{file.name}", ContentFile(file.read_bytes()))
    return Weights.objects.create(school=school, folder=folder, comparison=comparison)


def switch_weights(*, school: School, weights: Weights | None) -> School:
    """For new uploads. None is the shipped weights."""
    if weights and weights.school_id != school.id:
        raise ValidationError(_("These weights are another school's."))
    return saved(school, weights=weights.folder if weights else "")
