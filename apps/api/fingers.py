"""Finger tests."""

from dataclasses import asdict
from typing import Any

from django_filters import BooleanFilter, CharFilter
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.resources import Permitted, Readable, filters
from apps.api.takes import TakeSerializer
from apps.finger_tests import figures, services
from apps.finger_tests.access import testable_pupils, visible_measurements
from apps.finger_tests.models import Measurement
from apps.repertoire.access import library_of
from apps.repertoire.models import Assignment
from apps.schools.access import classes_taught_by, managed_classes, schools_run_by, taught_pupils
from ml.judging.dexterity import FINGERS, Norms
from ml.judging.span import PAIRS


class MeasurementSerializer(serializers.ModelSerializer):
    score = serializers.SerializerMethodField()

    class Meta:
        model = Measurement
        fields = [
            "id",
            "pupil",
            "test",
            "value",
            "score",
            "take",
            "teacher",
            "is_latest",
            "created",
        ]

    def get_score(self, measurement: Measurement) -> float | None:
        own = getattr(measurement.pupil.school, "norms", None)
        norms = Norms(own.mean, own.deviation) if own else Norms()
        return norms.score(measurement.value) if measurement.test in FINGERS else None


class TrySerializer(serializers.Serializer):
    pupil = Permitted(gate=testable_pupils)
    test = serializers.ChoiceField([*FINGERS, *PAIRS])
    recording = serializers.FileField()


class SpansSerializer(serializers.Serializer):
    pupil = Permitted(gate=taught_pupils)
    spans = serializers.DictField(child=serializers.IntegerField())


class ClassQuery(serializers.Serializer):
    school_class = Permitted(gate=managed_classes)


class FitQuery(serializers.Serializer):
    school_class = Permitted(gate=classes_taught_by)
    piece = Permitted(gate=lambda user: library_of(user).filter(analysis__state="done"))


class NormsSerializer(serializers.Serializer):
    school = Permitted(gate=schools_run_by)
    own = serializers.BooleanField(
        default=False, help_text="Put true to use the school's own, and false for the paper's."
    )


class Measurements(Readable):
    """`value` is milliseconds for a finger, and semitones for a pair. `pupil` is a member's id."""

    serializer_class = MeasurementSerializer
    filterset_class = filters(
        by_id={"pupil": "pupil"}, test=CharFilter(), is_latest=BooleanFilter()
    )
    visible = staticmethod(
        lambda user: visible_measurements(user).prefetch_related("pupil__school__norms")
    )

    @extend_schema(request=TrySerializer, responses=TakeSerializer)
    @action(detail=False, methods=["post"])
    def tries(self, request: Request) -> Response:
        """Its take's `measurement` has the result, once it is analysed."""
        return Response(
            TakeSerializer(services.submit_try(sender=self.user, **self.given(TrySerializer))).data,
            201,
        )

    @extend_schema(request=SpansSerializer, responses=dict)
    @action(detail=False, methods=["put"])
    def spans(self, request: Request) -> Response:
        return Response(
            {"spans": services.type_spans(teacher=self.user, **self.given(SpansSerializer)).spans}
        )

    @extend_schema(parameters=[ClassQuery], responses=dict)
    @action(detail=False)
    def spread(self, request: Request) -> Response:
        group = self.given(ClassQuery)["school_class"]
        values, norms = figures.latest_in(group), figures.norms_of(group.school)
        tests: list[dict[str, Any]] = [
            asdict(one)
            | {
                "distribution": figures.distribution(values[one.name], norms)
                if one.name in FINGERS
                else None
            }
            for one in figures.spreads(values, FINGERS + PAIRS)
        ]
        return Response({"bands": figures.BANDS, "tests": tests})

    @extend_schema(parameters=[FitQuery], responses=dict)
    @action(detail=False)
    def fit(self, request: Request) -> Response:
        """The class's pupils who can't reach some of the piece's chords, and where those are."""
        found = figures.beyond_reach(Assignment(**self.given(FitQuery)))
        return Response(
            {"pupils": [{"member": pupil.id, "places": places} for pupil, places in found]}
        )

    @extend_schema(parameters=[NormsSerializer], methods=["get"], responses=dict)
    @extend_schema(request=NormsSerializer, methods=["put"], responses=dict)
    @action(detail=False, methods=["get", "put"])
    def norms(self, request: Request) -> Response:
        given = self.given(NormsSerializer)
        if request.method == "PUT":
            services.choose_norms(**given)
        fit = figures.fitted_norms(given["school"])
        return Response(
            {"in_use": asdict(figures.norms_of(given["school"])), "fit": fit and asdict(fit)}
        )
