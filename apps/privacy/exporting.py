"""All that a school holds on one pupil, as a zip that is made while it is sent."""

import json
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models.fields.files import FieldFile
from django.http import StreamingHttpResponse
from starlette.concurrency import iterate_in_threadpool
from zipstream import ZipStream

from apps.accounts.models import User
from apps.privacy.access import audit_of, is_family
from apps.reviews.results import standing_result
from apps.schools.access import places_of
from apps.schools.models import Membership
from apps.takes.models import Take


def export_for(user: User, pupil: Membership) -> StreamingHttpResponse:
    """An admin never sees recordings, here or anywhere."""
    chunks = _zipped(pupil, with_recordings=is_family(user, pupil))
    # Django would gather an iterator that isn't asynchronous in memory.
    return StreamingHttpResponse(
        iterate_in_threadpool(chunks),
        content_type="application/zip",
        headers={"Content-Disposition": 'attachment; filename="pupil.zip"'},
    )


def _zipped(pupil: Membership, *, with_recordings: bool) -> Iterator[bytes]:
    takes = (
        Take.objects.filter(pupil=pupil.person_id, school_class__school=pupil.school_id)
        .select_related("analysis", "assignment", "school_class", "review__teacher")
        .prefetch_related("comments__author", "rulings")
    )
    archive = ZipStream()
    archive.add(_json(_about(pupil)), "pupil.json")
    for take in takes:
        archive.add(_json(_about_take(take)), f"tries/{take.id}/try.json")
        for name, file in _files_of(take).items() if with_recordings else ():
            if file.name:
                archive.add(_read(file), f"tries/{take.id}/{name}{PurePath(file.name).suffix}")
    return iter(archive)


def _about(pupil: Membership) -> dict[str, Any]:
    own = ("external_id", "sign_in_name", "has_left", "may_record", "may_train", "consent_at")
    return {
        "name": str(pupil),
        "email": pupil.person.email,
        "school": str(pupil.school),
        **{field: getattr(pupil, field) for field in own},
        "guardians": [str(guardian) for guardian in pupil.guardians.all()],
        "classes": list(places_of(pupil).values("school_class__name", "began", "ended")),
        "measurements": list(pupil.measurements.values("test", "value", "created")),
        "audit": [
            {"time": one.created, "by": str(one.actor or ""), "deed": one.deed, "about": one.about}
            for one in audit_of(pupil)
        ],
    }


def _about_take(take: Take) -> dict[str, Any]:
    review = getattr(take, "review", None)
    return {
        "work": str(take.assignment),
        "class": str(take.school_class),
        "created": take.created,
        "handed_in": take.handed_in,
        "result": standing_result(take),
        "measurement": take.analysis.measurement,
        "review": review
        and {name: getattr(review, name) for name in ("mark", "comment", "outcome", "updated")}
        | {"teacher": str(review.teacher)},
        "comments": [
            {"id": one.id, "by": str(one.author), "time": one.time, "text": one.text}
            for one in take.comments.all()
        ],
    }


def _files_of(take: Take) -> dict[str, FieldFile]:
    made = take.analysis
    voices = {f"comment-{comment.id}": comment.voice for comment in take.comments.all()}
    return {"recording": made.playable or take.recording, "performance": made.performance, **voices}


def _json(data: dict[str, Any]) -> bytes:
    return json.dumps(data, cls=DjangoJSONEncoder, indent=1, ensure_ascii=False).encode()


def _read(file: FieldFile) -> Iterator[bytes]:
    with file.open("rb"):
        yield from file.chunks(1_000_000)
