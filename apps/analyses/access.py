from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.repertoire.access import visible_pieces
from apps.takes.access import visible_takes


def visible_analysis(user: User, id: int) -> Analysis | None:
    """None whether it isn't there or isn't theirs."""
    if not (analysis := Analysis.objects.defer("result").filter(id=id).first()):
        return None
    owners = visible_takes(user) if analysis.take_id else visible_pieces(user)
    return analysis if owners.filter(analysis=analysis).exists() else None
