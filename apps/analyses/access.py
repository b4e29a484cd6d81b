from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.repertoire.access import visible_pieces
from apps.takes.access import visible_takes


def visible_analyses(user: User) -> QuerySet[Analysis]:
    return Analysis.objects.filter(
        Q(take__in=visible_takes(user)) | Q(piece__in=visible_pieces(user))
    )
