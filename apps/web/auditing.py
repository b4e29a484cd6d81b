"""Notes each request, to a page or to the API, that exported anything or changed it for good."""

import re
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from apps.privacy.audit import Subject, note, subject_of
from apps.privacy.models import Deed
from apps.repertoire.models import Assignment, Piece
from apps.reviews.models import Comment, Review, Ruling
from apps.schools.access import school_ids
from apps.schools.models import Invitation, Membership, School, SchoolClass, Term
from apps.takes.models import Take

THINGS: dict[str, type[Model]] = {
    **dict.fromkeys(["pupils", "people", "members"], Membership),
    **dict.fromkeys(["invited", "invitations"], Invitation),
    "classes": SchoolClass,
    **{
        f"{model.__name__.lower()}s": model
        for model in (Take, Review, Comment, Ruling, Piece, Assignment, School, Term)
    },
}
ADDRESS = re.compile(rf"(?:/api)?/({'|'.join(THINGS)})/([0-9]{{1,18}})/")
# By the routes' names. Any other is a change.
DEEDS = {
    Deed.RECORDED: ("assignment", "finger-test", "api-takes-list", "api-measurements-tries"),
    Deed.HANDED_IN: ("hand-in", "api-takes-hand-in"),
    Deed.REVIEWED: ("take", "api-reviews-list"),
    Deed.COMMENTED: ("comment", "api-comments-list"),
    Deed.CONSENTED: ("consent", "api-members-consent"),
    Deed.MADE_CARDS: ("cards", "api-classes-cards"),
    Deed.INVITED: ("invitations", "api-invitations-list"),
    Deed.REMOVED: ("discard", "remove-piece", "withdraw-assignment", "withdraw-invitation"),
}
# Of no interest, or noted by their service.
UNNOTED = re.compile(
    "sign-|class-sign-in|reset|invitation$|api-uploads|api-notifications|(api-members-)?erase"
)


class Auditing(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> None:
        name = (request.resolver_match and request.resolver_match.url_name) or ""
        is_export = name.endswith("-export")
        if UNNOTED.match(name) or (request.method in ("GET", "HEAD", "OPTIONS") and not is_export):
            return
        deed = next((deed for deed, names in DEEDS.items() if name in names), Deed.CHANGED)
        deed = Deed.EXPORTED if is_export else Deed.REMOVED if request.method == "DELETE" else deed
        # Looked up first, since the request may remove it.
        request.META["audit"] = watch = _Watch(deed, _subject_at(request.path))
        connection.execute_wrappers.append(watch)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if not (watch := request.META.pop("audit", None)):
            return response
        connection.execute_wrappers.remove(watch)
        is_done = watch.has_written or watch.deed == Deed.EXPORTED
        if is_done and response.status_code < 400 and request.user.is_authenticated:
            subject = watch.subject
            if not subject or watch.deed == Deed.RECORDED:
                subject = _subject_at(_address_of_what_was_made(request, response)) or subject
            about = _("their account") if request.path.startswith(("/account", "/password")) else ""
            own = [
                Subject(school, about or request.path) for school in set(school_ids(request.user))
            ]
            for each in [subject] if subject else own:
                note(request.user, watch.deed, each)
        return response


class _Watch:
    def __init__(self, deed: Deed, subject: Subject | None) -> None:
        self.deed, self.subject, self.has_written = deed, subject, False

    def __call__(self, execute: Callable[..., Any], sql: str, *given: Any) -> Any:
        result = execute(sql, *given)
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            transaction.on_commit(lambda: setattr(self, "has_written", True))
        return result


def _subject_at(address: str) -> Subject | None:
    if not (found := ADDRESS.match(address)):
        return None
    return subject_of(THINGS[found[1]]._base_manager.filter(pk=found[2]).first())


def _address_of_what_was_made(request: HttpRequest, response: HttpResponse) -> str:
    if response.status_code == 201 and isinstance(made := getattr(response, "data", None), dict):
        folder = "/api/takes/" if "assignment" in made else request.path.removesuffix("scales/")
        return f"{folder}{made.get('id')}/"
    return response.get("Location", "")
