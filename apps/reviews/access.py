from django.db.models import QuerySet

from apps.accounts.models import User
from apps.reviews.models import Comment, Review, Ruling
from apps.takes.access import visible_takes


def visible_reviews(user: User) -> QuerySet[Review]:
    """By id alone, Postgres would walk every school's reviews to find the first page."""
    return Review.objects.filter(take__in=visible_takes(user).values("id")).order_by(
        "-updated", "-id"
    )


def visible_comments(user: User) -> QuerySet[Comment]:
    return Comment.objects.filter(take__in=visible_takes(user).values("id"))


def visible_rulings(user: User) -> QuerySet[Ruling]:
    return Ruling.objects.filter(take__in=visible_takes(user).values("id"))
