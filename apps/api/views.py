from pathlib import Path
from typing import Any, cast

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, mixins, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from apps.accounts.models import User
from apps.analyses import services
from apps.analyses.stored import performance_of, reference_of
from apps.api import serializers
from apps.repertoire.access import assignments_of, library_of, visible_pieces
from apps.reviews.access import visible_reviews
from apps.reviews.services import review_take
from apps.schools.access import classes_of
from apps.takes.access import visible_takes
from apps.takes.models import Take
from ml.pipeline.pitch_view import pitch_view
from ml.pipeline.reports import roll_report


class Readable(viewsets.ReadOnlyModelViewSet):
    # Each is a staticmethod: from a user to what they may see, and from fields to a new thing.
    visible: Any
    make: Any

    @property
    def user(self) -> User:
        return cast("User", self.request.user)

    def get_queryset(self) -> QuerySet:
        if getattr(self, "swagger_fake_view", False):
            return cast("Any", self.get_serializer_class()).Meta.model.objects.none()
        return self.visible(self.user)


class Creatable(mixins.CreateModelMixin, Readable):
    def perform_create(self, serializer: BaseSerializer) -> None:
        try:
            serializer.instance = self.make(**serializer.validated_data)
        except ValidationError as error:
            raise exceptions.ValidationError(error.messages) from error


class Classes(Readable):
    serializer_class = serializers.ClassSerializer
    visible = staticmethod(classes_of)


class Pieces(Creatable):
    serializer_class = serializers.PieceSerializer
    visible = staticmethod(lambda user: visible_pieces(user).select_related("analysis"))
    make = staticmethod(services.add_piece)

    @extend_schema(request=serializers.PlacesSerializer, responses=serializers.PlacesSerializer)
    @action(detail=True, methods=["get", "put"])
    def places(self, request: Request, pk: str) -> Response:
        """The bar lines and sections that a teacher marked on the reference."""
        piece = get_object_or_404(library_of(self.user), pk=pk)
        if request.method == "PUT":
            given = _valid(serializers.PlacesSerializer(data=request.data))
            sections = [(section["time"], section["name"]) for section in given["sections"]]
            services.mark_places(piece, bar_lines=given["bar_lines"], sections=sections)
        named = [{"time": time, "name": name} for time, name in piece.sections]
        return Response({"bar_lines": piece.bar_lines, "sections": named})


class Assignments(Creatable):
    serializer_class = serializers.AssignmentSerializer
    visible = staticmethod(assignments_of)
    make = staticmethod(services.assign)


class Takes(Creatable):
    visible = staticmethod(
        lambda user: visible_takes(user).select_related("analysis").defer("analysis__result")
    )

    def get_serializer_class(self) -> type[BaseSerializer]:
        return (
            serializers.TakeResultSerializer
            if self.action == "retrieve"
            else serializers.TakeSerializer
        )

    def make(self, **fields: Any) -> Take:
        return services.submit_take(pupil=self.user, **fields)

    @extend_schema(responses=dict)
    @action(detail=True)
    def notes(self, request: Request, pk: str) -> Response:
        """The take's notes and the reference's, for a piano roll."""
        take = self._analysed_take()
        return Response(
            roll_report(performance_of(take.analysis), reference_of(take.assignment.piece))
        )

    @extend_schema(parameters=[serializers.MomentSerializer], responses=dict)
    @action(detail=True)
    def pitch(self, request: Request, pk: str) -> Response:
        """The waveform, spectrum, fundamental and harmonics of the note that starts at `time`."""
        analysis = self._analysed_take().analysis
        moment = _valid(serializers.MomentSerializer(data=request.query_params))
        if not (analysis.playable and (sound := performance_of(analysis).sound)):
            raise exceptions.NotFound("This take has no recorded sound.")
        return Response(
            pitch_view(Path(analysis.playable.path), tuning_cents=sound.tuning_cents, **moment)
        )

    def _analysed_take(self) -> Take:
        take: Take = self.get_object()
        if not take.analysis.performance:
            raise exceptions.NotFound("This take has not been analysed.")
        return take


class Reviews(Creatable):
    """Posting again for the same take changes its review."""

    serializer_class = serializers.ReviewSerializer
    visible = staticmethod(visible_reviews)

    def make(self, **fields: Any) -> object:
        return review_take(teacher=self.user, **fields)


def _valid(serializer: BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
