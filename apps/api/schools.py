"""Schools, terms and classes, with their figures."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.resources import (
    Changeable,
    Creatable,
    PeriodSerializer,
    Permitted,
    Removable,
    filters,
)
from apps.labels.models import Weights
from apps.labels.services import switch_weights
from apps.progress import classes, schools
from apps.schools import access, children, rosters, services
from apps.schools.invitations import add_school
from apps.schools.models import Role, School, SchoolClass, Term
from apps.schools.roster_files import MOST_BYTES, read_roster


class SchoolSerializer(serializers.ModelSerializer):
    email = serializers.EmailField(
        write_only=True, required=False, help_text="A new school's admin."
    )

    class Meta:
        model = School
        fields = ["id", "name", "time_zone", "needs_consent", "keep_videos_days", "email"]


class RosterSerializer(serializers.Serializer):
    roster = serializers.FileField()
    confirm = serializers.BooleanField(default=False, help_text="Without it, only a preview.")


class SwitchSerializer(serializers.Serializer):
    weights = Permitted(
        gate=lambda user: Weights.objects.filter(school__in=access.school_ids(user, Role.ADMIN)),
        allow_null=True,
    )


class Schools(Creatable, Changeable):
    serializer_class = SchoolSerializer
    visible, changeable = staticmethod(access.schools_of), staticmethod(access.schools_run_by)
    fixed = ("email",)

    def make(self, *, name: str, email: str = "", time_zone: str = "UTC", **_: Any) -> School:
        if not self.user.is_superuser:
            raise exceptions.PermissionDenied
        return add_school(name=name, time_zone=time_zone, email=email).school

    @extend_schema(parameters=[PeriodSerializer], responses=dict)
    @action(detail=True)
    def dashboard(self, request: Request, pk: str) -> Response:
        """A page of classes, each by week and by term."""
        school = self.one_of(access.schools_run_by)
        period, page = self.period(school), list(self.paginate_queryset(school.classes.all()) or [])
        terms, by_term = schools.by_term(school, page)
        return self.get_paginated_response(
            [
                {
                    "school_class": trend.school_class.id,
                    "weeks": {
                        str(week): _figures(totals)
                        for week, totals in zip(period.weeks, trend.weekly, strict=True)
                    },
                    "terms": {
                        term.id: _figures(totals)
                        for term, totals in zip(terms, by_term[trend.school_class.id], strict=True)
                    },
                }
                for trend in schools.trends(page, period)
            ]
        )

    @extend_schema(responses=dict)
    @action(detail=True)
    def slipping(self, request: Request, pk: str) -> Response:
        slips = self.paginate_queryset(schools.slipping(self.one_of(access.schools_run_by))) or []
        return self.get_paginated_response(
            [{"member": slip.pupil.id, "before": slip.before, "now": slip.now} for slip in slips]
        )

    @extend_schema(request=RosterSerializer, responses=dict)
    @action(detail=True, methods=["post"])
    def roster(self, request: Request, pk: str) -> Response:
        school, given = self.get_object(), self.given(RosterSerializer)
        lines = read_roster(given["roster"].read(MOST_BYTES + 1))
        steps = (rosters.import_roster if given["confirm"] else rosters.plan)(school, lines)
        return Response(
            {
                "rows": [
                    asdict(step.line) | {"error": step.error, "outcome": step.summary}
                    for step in steps
                ]
            }
        )

    @extend_schema(request=SwitchSerializer, responses=dict)
    @action(detail=True, methods=["get", "put"])
    def weights(self, request: Request, pk: str) -> Response:
        """The tuned weights that there are, and those in use. Null is the shipped ones."""
        school = self.one_of(access.schools_run_by)
        if request.method == "PUT":
            switch_weights(school=school, **self.given(SwitchSerializer))
        in_use = (
            school.tuned_weights.filter(folder=school.weights).values_list("id", flat=True).first()
        )
        return Response(
            {"weights": in_use, "tuned": school.tuned_weights.values("id", "created", "comparison")}
        )


def _figures(totals: schools.Totals) -> dict[str, float | None]:
    return {"takes": totals.takes, "minutes": totals.minutes, "score": totals.score}


class TermSerializer(serializers.ModelSerializer):
    school = Permitted(gate=access.schools_run_by)

    class Meta:
        model = Term
        fields = ["id", "school", "name", "starts", "ends"]


class Terms(Creatable, Changeable, Removable):
    serializer_class, filterset_class = TermSerializer, filters(by_id={"school": "school"})
    visible = staticmethod(access.visible_terms)
    changeable = staticmethod(
        lambda user: Term.objects.filter(school__in=access.school_ids(user, Role.ADMIN))
    )
    make = staticmethod(lambda **fields: services.save_term(Term(), **fields))
    change = staticmethod(services.save_term)


class ClassSerializer(serializers.ModelSerializer):
    school = Permitted(gate=access.schools_run_by)

    class Meta:
        model = SchoolClass
        fields = ["id", "name", "school", "code", "is_closed"]
        read_only_fields = ["code"]
        validators: list[Any] = []


class NamesSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField())


class CardsSerializer(serializers.Serializer):
    pupils = Permitted(gate=access.managed_pupils, many=True)


class Classes(Creatable, Changeable):
    serializer_class, filterset_class = ClassSerializer, filters(by_id={"school": "school"})
    visible, changeable = staticmethod(access.visible_classes), staticmethod(access.classes_run_by)
    make = staticmethod(lambda **fields: services.saved(SchoolClass(), **fields))

    @extend_schema(parameters=[PeriodSerializer], responses=dict)
    @action(detail=True)
    def gradebook(self, request: Request, pk: str) -> Response:
        group = self.one_of(access.managed_classes)
        assignments, rows = classes.gradebook(group, self.period(group.school))
        stopped = classes.stopped_practising(access.managed_classes(self.user).filter(id=group.id))
        return Response(
            {
                "assignments": [assignment.id for assignment in assignments],
                "pupils": [
                    {"member": pupil.id, "grades": [vars(grade) for grade in grades]}
                    for pupil, grades in rows
                ],
                "stopped_practising": [
                    {"member": pupil.id, "last_try": last} for pupil, last in stopped
                ],
            }
        )

    @extend_schema(request=NamesSerializer, responses=dict)
    @action(detail=True, methods=["post"])
    def pupils(self, request: Request, pk: str) -> Response:
        """Adds new children to the class."""
        added = children.add_pupils(
            school_class=self.one_of(access.managed_classes), **self.given(NamesSerializer)
        )
        return Response({"members": [pupil.id for pupil in added]}, 201)

    @extend_schema(request=CardsSerializer, responses=dict)
    @action(detail=True, methods=["post"])
    def cards(self, request: Request, pk: str) -> Response:
        """Gives those pupils of the class new passwords."""
        group = self.one_of(access.managed_classes)
        pupils = access.members_in(group).filter(
            id__in=[pupil.id for pupil in self.given(CardsSerializer)["pupils"]]
        )
        cards = [
            {"member": card.pupil.id, "name": card.pupil.sign_in_name, "password": card.password}
            for card in children.make_cards(pupils)
        ]
        return Response({"code": group.code, "cards": cards})
