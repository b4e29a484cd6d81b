from channels.db import database_sync_to_async
from starlette.types import Scope

from apps.analyses.access import visible_analyses
from apps.analyses.models import Analysis


@database_sync_to_async
def requested_analysis(scope: Scope) -> Analysis | None:
    """None whether it isn't there or isn't theirs."""
    if not scope["user"].is_authenticated:
        return None
    return (
        visible_analyses(scope["user"])
        .defer("result")
        .filter(id=scope["url_route"]["kwargs"]["id"])
        .first()
    )
