"""Takes, and what is said about them."""

from typing import Any

from django.db.models import QuerySet
from django_filters import BooleanFilter, DateFromToRangeFilter
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import User
from apps.analyses.services import set_baseline, submit_take
from apps.analyses.stored import asked_of, performance_of
from apps.api.repertoire import AnalysisSerializer, MomentSerializer
from apps.api.resources import Creatable, Permitted, Removable, Seconds, filters
from apps.api.uploads import SentInParts, pupil_for
from apps.files.services import on_disk
from apps.privacy.erasing import discard_take
from apps.repertoire.access import visible_assignments
from apps.reviews import services as reviews
from apps.reviews.access import visible_comments, visible_reviews, visible_rulings
from apps.reviews.models import Comment, Review, Ruling, Verdict
from apps.reviews.results import standing_result
from apps.takes import services as takes
from apps.takes.access import own_takes, takes_to_review, visible_takes
from apps.takes.models import Take
from ml.judging.wording import KINDS
from ml.pipeline.pitch_view import pitch_view
from ml.pipeline.reports import note_rows
from ml.pipeline.watching import curves_report
from ml.types import SIDES


class TakeSerializer(SentInParts):
    assignment = Permitted(gate=visible_assignments)
    pupil = serializers.IntegerField(
        source="pupil_id", required=False, help_text="A person's id; by default, yours."
    )
    hand_in = serializers.BooleanField(write_only=True, allow_null=True, default=True)
    score = serializers.FloatField(source="summary.score", read_only=True)
    standing = serializers.CharField(source="summary.standing", read_only=True)
    analysis = AnalysisSerializer(read_only=True)

    class Meta:
        model = Take
        fields = [
            "id",
            "assignment",
            "pupil",
            "test",
            "recording",
            "upload",
            "hand_in",
            "handed_in",
            "score",
            "standing",
            "analysis",
            "created",
        ]
        read_only_fields = ["handed_in", "test"]


class TakeResultSerializer(TakeSerializer):
    result = serializers.SerializerMethodField()
    measurement = serializers.JSONField(source="analysis.measurement", read_only=True)

    class Meta(TakeSerializer.Meta):
        fields = [*TakeSerializer.Meta.fields, "baseline", "result", "measurement"]

    def get_result(self, take: Take) -> dict[str, Any] | None:
        return standing_result(take)


class BaselineSerializer(serializers.Serializer):
    is_baseline = serializers.BooleanField()


class JointsSerializer(serializers.Serializer):
    row = serializers.IntegerField(
        min_value=0, help_text="Counts the hands in /media/ID/hands, through all its frames."
    )
    moved = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2)
    )

    def validate_moved(self, moved: dict[str, list[float]]) -> dict[int, list[float]]:
        return {
            serializers.IntegerField().run_validation(joint): place
            for joint, place in moved.items()
        }


def _listed(user: User) -> QuerySet[Take]:
    return (
        visible_takes(user)
        .select_related(None)
        .select_related("analysis", "summary")
        .defer("analysis__result")
    )


class Takes(Creatable, Removable):
    """A pupil's family can delete a try that isn't handed in."""

    serializer_class = TakeSerializer
    filterset_class = filters(
        by_id={"assignment": "assignment", "pupil": "pupil", "school_class": "school_class"},
        is_waiting=BooleanFilter("waiting_since", "isnull", exclude=True),
        created=DateFromToRangeFilter(),
    )
    visible, changeable = staticmethod(_listed), staticmethod(takes_to_review)
    remove = staticmethod(discard_take)

    def get_serializer_class(self) -> type[serializers.BaseSerializer]:
        return TakeResultSerializer if self.action == "retrieve" else TakeSerializer

    def get_object(self) -> Take:
        return self.one_of(own_takes) if self.action == "destroy" else super().get_object()

    def make(self, *, pupil_id: int | None = None, hand_in: bool | None, **fields: Any) -> Take:
        if "recording" not in fields:
            raise exceptions.ValidationError({"recording": ["No file was submitted."]})
        pupil = pupil_for(self.user, fields["assignment"], pupil_id)
        return submit_take(pupil=pupil, hand_in=hand_in is not False, **fields)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="hand-in")
    def hand_in(self, request: Request, pk: str) -> Response:
        return Response(TakeSerializer(takes.hand_in(self.one_of(own_takes))).data)

    @extend_schema(request=BaselineSerializer)
    @action(detail=True, methods=["put"])
    def baseline(self, request: Request, pk: str) -> Response:
        return Response(
            TakeSerializer(set_baseline(self.get_object(), **self.given(BaselineSerializer))).data
        )

    @extend_schema(request=JointsSerializer, responses={204: None})
    @action(detail=True, methods=["put"])
    def joints(self, request: Request, pk: str) -> Response:
        """Where some joints of one hand in one frame really are."""
        reviews.correct_joints(
            take=self.get_object(), author=self.user, **self.given(JointsSerializer)
        )
        return Response(status=204)

    @extend_schema(responses=dict)
    @action(detail=True)
    def notes(self, request: Request, pk: str) -> Response:
        """The take's notes and the reference's, for a piano roll."""
        take = self._analysed_take()
        return Response(
            {
                "take": note_rows(performance_of(take.analysis)),
                "reference": note_rows(asked_of(take)),
            }
        )

    @extend_schema(responses=dict)
    @action(detail=True)
    def curves(self, request: Request, pk: str) -> Response:
        """Each joint's pitch angle in degrees, beside the teacher's at the same place."""
        take = self._analysed_take()
        return Response(curves_report(performance_of(take.analysis), asked_of(take)))

    @extend_schema(parameters=[MomentSerializer], responses=dict)
    @action(detail=True)
    def pitch(self, request: Request, pk: str) -> Response:
        """The waveform, spectrum, fundamental and harmonics of the note that starts at `time`."""
        analysis, moment = self._analysed_take().analysis, self.given(MomentSerializer)
        if not (analysis.playable and (sound := performance_of(analysis).sound)):
            raise exceptions.NotFound("This take has no recorded sound.")
        with on_disk(analysis.playable) as path:
            return Response(pitch_view(path, tuning_cents=sound.tuning_cents, **moment))

    def _analysed_take(self) -> Take:
        take: Take = self.get_object()
        if not take.analysis.performance:
            raise exceptions.NotFound("This take has not been analysed.")
        return take


class ReviewSerializer(serializers.ModelSerializer):
    take = Permitted(gate=takes_to_review)

    class Meta:
        model = Review
        fields = ["id", "take", "teacher", "mark", "comment", "outcome", "updated"]
        read_only_fields = ["teacher"]


class Reviews(Creatable):
    """Posting again for the same take changes its review."""

    serializer_class, filterset_class = ReviewSerializer, filters(by_id={"take": "take"})
    visible = staticmethod(visible_reviews)

    def make(self, **fields: Any) -> Review:
        return reviews.review_take(teacher=self.user, **fields)


class CommentSerializer(serializers.ModelSerializer):
    take = Permitted(gate=visible_takes)
    reply_to = Permitted(gate=visible_comments, required=False, allow_null=True)
    time = Seconds(required=False, allow_null=True)
    voice = serializers.FileField(write_only=True, required=False)
    has_voice = serializers.BooleanField(source="voice", read_only=True)

    class Meta:
        model = Comment
        fields = [
            "id",
            "take",
            "author",
            "time",
            "text",
            "voice",
            "has_voice",
            "reply_to",
            "created",
        ]
        read_only_fields = ["author"]


class Comments(Creatable):
    serializer_class, filterset_class = CommentSerializer, filters(by_id={"take": "take"})
    visible = staticmethod(visible_comments)

    def make(self, **fields: Any) -> Comment:
        return reviews.add_comment(author=self.user, **fields)


class RulingSerializer(serializers.ModelSerializer):
    take = Permitted(gate=visible_takes)
    verdict = serializers.ChoiceField(
        Verdict.choices, allow_blank=True, help_text="Empty takes a ruling back."
    )
    kind = serializers.ChoiceField(list(KINDS))
    hand = serializers.ChoiceField(SIDES, allow_blank=True, allow_null=True, default="")
    time, end = Seconds(), Seconds()

    class Meta:
        model = Ruling
        fields = [
            "id",
            "take",
            "author",
            "verdict",
            "kind",
            "time",
            "end",
            "pitch",
            "expected",
            "hand",
        ]
        read_only_fields = ["author"]


class Rulings(Creatable):
    """Post a finding's fields with a verdict. It replaces any earlier ruling on that finding."""

    serializer_class, filterset_class = RulingSerializer, filters(by_id={"take": "take"})
    visible = staticmethod(visible_rulings)

    def make(self, *, hand: str | None, **fields: Any) -> Ruling:
        return reviews.rule(author=self.user, hand=hand or "", **fields)
