"""Pieces, and the work that is set."""

from typing import Any

from django_filters import CharFilter, DateFromToRangeFilter
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analyses import assigning, pieces
from apps.analyses.models import Analysis
from apps.analyses.stored import performance_of, reference_of
from apps.api.resources import Changeable, Creatable, Permitted, Removable, Seconds, filters
from apps.api.uploads import SentInParts
from apps.progress.classes import trouble_spots
from apps.repertoire.access import library_of, set_by, visible_assignments, visible_pieces
from apps.repertoire.models import Assignment, Hands, Piece
from apps.schools.access import classes_taught_by, managed_pupils, schools_taught_in, taught_ids
from ml.pipeline.reports import note_rows
from ml.scores.scales import KEYS


class AnalysisSerializer(serializers.ModelSerializer):
    class Meta:
        model = Analysis
        fields = ["id", "state", "progress", "error", "duration", "overall"]


class PieceSerializer(SentInParts):
    school = Permitted(gate=schools_taught_in)
    original = Permitted(gate=library_of, required=False, allow_null=True)
    score = serializers.FileField(write_only=True, required=False)
    has_sheet = serializers.BooleanField(source="sheet", read_only=True)
    analysis = AnalysisSerializer(read_only=True)

    class Meta:
        model = Piece
        fields = [
            "id",
            "school",
            "title",
            "original",
            "recording",
            "upload",
            "score",
            "has_sheet",
            "trim",
            "analysis",
            "created",
        ]
        read_only_fields = ["trim"]


class ScaleSerializer(serializers.Serializer):
    school = Permitted(gate=schools_taught_in)
    key = serializers.ChoiceField(list(KEYS))
    octaves = serializers.IntegerField(min_value=1, max_value=4)
    hands = serializers.ChoiceField(Hands.choices)
    is_arpeggio = serializers.BooleanField(default=False)


class SheetSerializer(serializers.Serializer):
    sheet = serializers.FileField()


class TrimSerializer(serializers.Serializer):
    start, end = Seconds(required=False), Seconds(required=False)


class SectionSerializer(serializers.Serializer):
    time = Seconds()
    name = serializers.CharField(max_length=60)


class PlacesSerializer(serializers.Serializer):
    bar_lines = serializers.ListField(child=Seconds(), max_length=2000)
    sections = serializers.ListField(child=SectionSerializer(), max_length=200)


class MomentSerializer(serializers.Serializer):
    time = Seconds()
    pitch = serializers.IntegerField(min_value=21, max_value=108)


class CorrectionsSerializer(serializers.Serializer):
    added = serializers.ListField(child=MomentSerializer(), max_length=2000)
    removed = serializers.ListField(child=MomentSerializer(), max_length=2000)


class Pieces(Creatable, Changeable, Removable):
    serializer_class = PieceSerializer
    filterset_class = filters(
        by_id={"school": "school", "original": "original"}, title=CharFilter("title", "icontains")
    )
    visible = staticmethod(lambda user: visible_pieces(user).select_related("analysis"))
    changeable, fixed = staticmethod(library_of), ("school", "original", "recording", "score")
    make, remove = staticmethod(pieces.add_piece), staticmethod(pieces.remove_piece)

    @extend_schema(request=ScaleSerializer)
    @action(detail=False, methods=["post"])
    def scales(self, request: Request) -> Response:
        return Response(PieceSerializer(pieces.add_scale(**self.given(ScaleSerializer))).data, 201)

    @extend_schema(request=SheetSerializer)
    @action(detail=True, methods=["put"])
    def sheet(self, request: Request, pk: str) -> Response:
        return Response(
            PieceSerializer(
                pieces.attach_sheet(piece=self.get_object(), **self.given(SheetSerializer))
            ).data
        )

    @extend_schema(request=TrimSerializer)
    @action(detail=True, methods=["post"])
    def trim(self, request: Request, pk: str) -> Response:
        pieces.trim(piece=self.get_object(), **self.given(TrimSerializer))
        return Response(PieceSerializer(self.get_object()).data)

    @extend_schema(request=PlacesSerializer, responses=PlacesSerializer)
    @action(detail=True, methods=["get", "put"])
    def places(self, request: Request, pk: str) -> Response:
        """The bar lines and sections that a teacher marked on the reference."""
        piece = self.one_of(library_of)
        if request.method == "PUT":
            given = self.given(PlacesSerializer)
            sections = [(section["time"], section["name"]) for section in given["sections"]]
            pieces.mark_places(piece, bar_lines=given["bar_lines"], sections=sections)
        named = [{"time": time, "name": name} for time, name in piece.sections]
        return Response({"bar_lines": piece.bar_lines, "sections": named})

    @extend_schema(request=CorrectionsSerializer, responses=dict)
    @action(detail=True, methods=["get", "put"])
    def corrections(self, request: Request, pk: str) -> Response:
        """The notes that were heard, and those that a teacher added and removed."""
        piece = _analysed(self.one_of(library_of))
        if request.method == "PUT":
            given = self.given(CorrectionsSerializer)
            pieces.correct_notes(
                piece,
                **{name: [(note["time"], note["pitch"]) for note in given[name]] for name in given},
            )
        changes = {"added": piece.added_notes, "removed": piece.removed_notes}
        named = {
            name: [{"time": time, "pitch": pitch} for time, pitch in notes]
            for name, notes in changes.items()
        }
        return Response(named | {"heard": note_rows(performance_of(piece.analysis))})

    @extend_schema(responses=dict)
    @action(detail=True)
    def notes(self, request: Request, pk: str) -> Response:
        """As takes are judged against them."""
        return Response({"notes": note_rows(reference_of(_analysed(self.get_object())))})


def _analysed(piece: Piece) -> Piece:
    if not piece.analysis.performance:
        raise exceptions.NotFound("This piece has not been analysed.")
    return piece


class AssignmentSerializer(serializers.ModelSerializer):
    piece = Permitted(gate=library_of, required=False, allow_null=True)
    school_class = Permitted(gate=classes_taught_by)
    pupils = Permitted(
        gate=managed_pupils, many=True, required=False, help_text="Shown to teachers alone."
    )
    start, end = (Seconds(required=False, allow_null=True) for _ in range(2))

    class Meta:
        model = Assignment
        exclude = ["is_standing"]
        validators: list[Any] = []

    def to_representation(self, assignment: Assignment) -> dict[str, Any]:
        fields = super().to_representation(assignment)
        if assignment.school_class_id not in self.context["taught"]:
            del fields["pupils"]
        return fields


class Assignments(Creatable, Changeable, Removable):
    serializer_class = AssignmentSerializer
    filterset_class = filters(
        by_id={"school_class": "school_class", "piece": "piece"}, due=DateFromToRangeFilter()
    )
    visible = staticmethod(
        lambda user: visible_assignments(user).select_related(None).prefetch_related("pupils")
    )
    changeable = staticmethod(set_by)
    make, change = staticmethod(assigning.assign), staticmethod(assigning.change)
    remove = staticmethod(assigning.withdraw)

    def get_serializer_context(self) -> dict[str, Any]:
        return {
            **super().get_serializer_context(),
            "taught": self.user.is_authenticated and taught_ids(self.user),
        }

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def copy(self, request: Request, pk: str) -> Response:
        return Response(self.get_serializer(assigning.copy(self.get_object())).data, 201)

    @extend_schema(responses=dict)
    @action(detail=True)
    def trouble(self, request: Request, pk: str) -> Response:
        """The bars, or moments, where several pupils went wrong in their latest try."""
        judged, spots = trouble_spots(self.one_of(set_by))
        return Response(
            {
                "pupils": judged,
                "places": [{"place": place, "pupils": count} for place, count in spots],
            }
        )
