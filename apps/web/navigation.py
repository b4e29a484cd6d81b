from typing import Any

from django.http import HttpRequest

from apps.schools.models import Role


def navigation(request: HttpRequest) -> dict[str, Any]:
    if not request.user.is_authenticated:
        return {}
    memberships = list(
        request.user.memberships.filter(has_left=False).select_related("school").order_by("id")
    )
    return {
        "is_teacher": any(member.role == Role.TEACHER for member in memberships),
        "schools_run": [member.school for member in memberships if member.role == Role.ADMIN],
        "unread": request.user.notifications.filter(is_read=False).count(),
    }
