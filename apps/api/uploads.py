"""A recording sent in parts, so that a broken connection costs only one of them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import User
from apps.api.resources import Creatable, Permitted
from apps.repertoire.access import recordable_for, visible_assignments
from apps.repertoire.models import Assignment
from apps.schools.access import schools_taught_in
from apps.schools.models import Membership
from apps.takes import uploads
from apps.takes.models import Upload


def own_uploads(user: User) -> Any:
    return user.uploads.exclude(size=None)


def pupil_for(user: User, assignment: Assignment, person: int | None) -> Membership:
    if pupil := recordable_for(user, assignment).filter(person=person or user.id).first():
        return pupil
    raise exceptions.ValidationError(
        {"pupil": ["You can't send a take of this work for this pupil."]}
    )


class SentInParts(serializers.ModelSerializer):
    """Its recording is a file, or an upload."""

    recording = serializers.FileField(write_only=True, required=False)
    upload = Permitted(
        gate=own_uploads,
        pk_field=serializers.UUIDField(),
        write_only=True,
        required=False,
        help_text="In place of the recording, once all of it has been sent.",
    )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if "upload" in fields:
            fields["recording"] = fields.pop("upload")
        return fields


class UploadSerializer(serializers.ModelSerializer):
    size = serializers.IntegerField(min_value=1)
    assignment = Permitted(
        gate=visible_assignments, required=False, help_text="Without it, for a piece."
    )
    pupil = serializers.IntegerField(
        write_only=True, required=False, help_text="A person's id; by default, yours."
    )

    class Meta:
        model = Upload
        fields = ["id", "size", "label", "assignment", "pupil", "received"]
        read_only_fields = ["received"]


class PartSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    content = serializers.FileField()


class Uploads(Creatable):
    """Posting the same label, size and purpose again gives the upload that was begun."""

    serializer_class, visible = UploadSerializer, staticmethod(own_uploads)
    lookup_value_regex = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

    def make(self, *, pupil: int | None = None, **fields: Any) -> Upload:
        if work := fields.get("assignment"):
            return uploads.begin(
                sender=self.user, pupil=pupil_for(self.user, work, pupil), **fields
            )
        if not schools_taught_in(self.user):
            raise exceptions.ValidationError({"assignment": ["Say which work this is for."]})
        return uploads.begin(sender=self.user, **fields)

    @extend_schema(request=PartSerializer)
    @action(detail=True, methods=["put"])
    def part(self, request: Request, pk: str) -> Response:
        """The bytes from `start` on. The answer's `received` says where to go on from."""
        upload = uploads.add_to_file(self.one_of(own_uploads), **self.given(PartSerializer))
        return Response(UploadSerializer(upload).data)
