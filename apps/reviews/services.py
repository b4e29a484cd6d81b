from typing import Any

from apps.accounts.models import User
from apps.reviews.models import Review
from apps.takes.models import Take


def review_take(*, take: Take, teacher: User, **mark_and_comment: Any) -> Review:
    """What isn't given stays as it was."""
    return Review.objects.update_or_create(
        take=take, defaults={"teacher": teacher, **mark_and_comment}
    )[0]
