"""Members, their classes, invitations and notifications."""

from dataclasses import asdict

from django.http import StreamingHttpResponse
from django_filters import BooleanFilter, CharFilter, ChoiceFilter
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.resources import Creatable, PeriodSerializer, Permitted, Readable, Removable, filters
from apps.notifications.models import Notification
from apps.notifications.services import mark_read
from apps.privacy.access import audit_run_by, pupils_to_erase, pupils_to_export
from apps.privacy.erasing import erase_pupil
from apps.privacy.exporting import export_for
from apps.privacy.models import AuditEntry
from apps.progress.pupils import history, work_of
from apps.schools import access, services
from apps.schools.invitations import invite
from apps.schools.models import Enrolment, Invitation, Membership, Role


class MemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="person", read_only=True)

    class Meta:
        model = Membership
        fields = [
            "id",
            "person",
            "name",
            "school",
            "role",
            "has_left",
            "external_id",
            "may_record",
            "may_train",
            "spans",
        ]


class ConsentSerializer(serializers.Serializer):
    may_record = serializers.BooleanField()
    may_train = serializers.BooleanField(default=False)


class TransferSerializer(serializers.Serializer):
    source = Permitted(gate=access.classes_run_by, allow_null=True, default=None)  # type: ignore[assignment]
    target = Permitted(gate=access.classes_run_by, allow_null=True, default=None)


class HistorySerializer(PeriodSerializer):
    piece = serializers.IntegerField(required=False)


class ErasureSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The pupil's, to confirm.")


class Members(Removable):
    """Deleting one marks it as having left."""

    serializer_class = MemberSerializer
    filterset_class = filters(
        by_id={"school": "school", "person": "person"},
        role=ChoiceFilter(choices=Role.choices),
        name=CharFilter("person__first_name", "icontains"),
    )
    visible, changeable = staticmethod(access.visible_members), staticmethod(access.members_run_by)
    remove = staticmethod(services.leave)

    @extend_schema(request=ConsentSerializer)
    @action(detail=True, methods=["put"])
    def consent(self, request: Request, pk: str) -> Response:
        pupil = self.one_of(access.pupils_to_consent_for)
        return Response(
            MemberSerializer(
                services.give_consent(pupil=pupil, by=self.user, **self.given(ConsentSerializer))
            ).data
        )

    @extend_schema(request=TransferSerializer)
    @action(detail=True, methods=["post"])
    def transfer(self, request: Request, pk: str) -> Response:
        return Response(
            MemberSerializer(
                services.transfer(member=self.get_object(), **self.given(TransferSerializer))
            ).data
        )

    @extend_schema(parameters=[HistorySerializer], responses=dict)
    @action(detail=True)
    def history(self, request: Request, pk: str) -> Response:
        """A pupil's figures by week, and their grade in each piece of work."""
        pupil = self.one_of(access.visible_pupils)
        period = self.period(pupil.school)
        work = [
            vars(grade) | {"assignment": assignment.id}
            for assignment, grade in work_of(pupil, period)
        ]
        return Response(
            asdict(history(pupil, period, piece=self.given(HistorySerializer).get("piece")))
            | {"work": work}
        )

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        """All that the school holds on a pupil. Only their family gets the recordings."""
        return export_for(self.user, self.one_of(pupils_to_export))

    @extend_schema(request=ErasureSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def erase(self, request: Request, pk: str) -> Response:
        """Deletes a pupil, with every try and file. It can't be undone."""
        pupil = self.one_of(pupils_to_erase)
        erase_pupil(pupil=pupil, by=self.user, **self.given(ErasureSerializer))
        return Response(status=204)


class AuditSerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        fields = ["id", "school", "actor", "deed", "pupil", "about", "created"]


class Audit(Readable):
    serializer_class, visible = AuditSerializer, staticmethod(audit_run_by)
    filterset_class = filters(by_id={name: name for name in ("school", "actor", "pupil")})


class EnrolmentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Enrolment
        fields = ["id", "person", "school_class", "role", "began", "ended"]


class Enrolments(Readable):
    serializer_class = EnrolmentSerializer
    filterset_class = filters(
        by_id={"school_class": "school_class", "person": "person"},
        is_present=BooleanFilter("ended", "isnull"),
    )
    visible = staticmethod(access.visible_enrolments)


class InvitationSerializer(serializers.ModelSerializer):
    school = Permitted(gate=access.schools_run_by)
    classes = Permitted(gate=access.classes_run_by, many=True, required=False)
    children = Permitted(
        gate=lambda user: access.members_run_by(user).filter(role=Role.PUPIL),
        many=True,
        required=False,
    )
    address = serializers.CharField(read_only=True)

    class Meta:
        model = Invitation
        fields = ["id", "school", "email", "role", "classes", "children", "address", "sent"]
        read_only_fields = ["sent"]


class Invitations(Creatable, Removable):
    serializer_class, filterset_class = InvitationSerializer, filters(by_id={"school": "school"})
    visible = changeable = staticmethod(
        lambda user: access.invitations_run_by(user).prefetch_related("classes", "children")
    )
    make = staticmethod(invite)


class NotificationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Notification
        fields = ["id", "text", "address", "is_read", "created"]


class Notifications(Readable):
    serializer_class, filterset_class = (
        NotificationSerializer,
        filters(by_id={}, is_read=BooleanFilter()),
    )
    visible = staticmethod(lambda user: user.notifications.all())

    @extend_schema(request=None, responses={204: None})
    @action(detail=False, methods=["post"])
    def read(self, request: Request) -> Response:
        mark_read(self.user)
        return Response(status=204)
