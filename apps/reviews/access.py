from django.db.models import QuerySet

from apps.accounts.models import User
from apps.reviews.models import Review
from apps.takes.access import visible_takes


def visible_reviews(user: User) -> QuerySet[Review]:
    return Review.objects.filter(take__in=visible_takes(user))
