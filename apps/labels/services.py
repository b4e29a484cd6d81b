import json
import shutil
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from apps.labels.models import Weights
from apps.schools.models import School
from apps.schools.services import saved
from ml.weights.runner import TUNABLE


def add_weights(school: School, source: Path) -> Weights:
    """`source` is what fine-tuning wrote. They aren't used until an admin switches to them."""
    comparison, folder = json.loads((source / "comparison.json").read_text()), uuid4().hex
    (settings.WEIGHTS_ROOT / folder).mkdir(parents=True)
    for name in TUNABLE:
        shutil.copy(source / f"{name}.onnx", settings.WEIGHTS_ROOT / folder)
    return Weights.objects.create(school=school, folder=folder, comparison=comparison)


def switch_weights(*, school: School, weights: Weights | None) -> School:
    """For new uploads. None is the shipped weights."""
    if weights and weights.school_id != school.id:
        raise ValidationError(_("These weights are another school's."))
    return saved(school, weights=weights.folder if weights else "")
