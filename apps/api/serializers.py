from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from apps.accounts.models import User
from apps.analyses.models import Analysis
from apps.repertoire.access import assignments_of, library_of
from apps.repertoire.models import Assignment, Piece
from apps.reviews.models import Review
from apps.schools.access import classes_taught_by, schools_taught_in
from apps.schools.models import Role, SchoolClass
from apps.takes.access import takes_to_review
from apps.takes.models import Take
from ml.media.decoding import MOST_MINUTES


class Permitted(serializers.PrimaryKeyRelatedField):
    """One of the things that this user may name. Any other id "does not exist"."""

    def __init__(self, permitted: Callable[[User], QuerySet], **options: Any) -> None:
        self.permitted = permitted
        super().__init__(pk_field=serializers.IntegerField(), **options)

    def get_queryset(self) -> QuerySet:
        return self.permitted(self.context["request"].user)


class Seconds(serializers.FloatField):
    def __init__(self) -> None:
        super().__init__(min_value=0, max_value=MOST_MINUTES * 60)


class AnalysisSerializer(serializers.ModelSerializer):
    class Meta:
        model = Analysis
        fields = ["id", "state", "progress", "error", "duration", "overall"]


class ClassSerializer(serializers.ModelSerializer):
    class Meta:
        model = SchoolClass
        fields = ["id", "name", "school"]


class PieceSerializer(serializers.ModelSerializer):
    school = Permitted(schools_taught_in)
    recording = serializers.FileField(write_only=True, required=False)
    score = serializers.FileField(write_only=True, required=False)
    analysis = AnalysisSerializer(read_only=True)

    class Meta:
        model = Piece
        fields = ["id", "school", "title", "recording", "score", "analysis", "created"]


class SectionSerializer(serializers.Serializer):
    time = Seconds()
    name = serializers.CharField(max_length=60)


class PlacesSerializer(serializers.Serializer):
    bar_lines = serializers.ListField(child=Seconds(), max_length=2000)
    sections = serializers.ListField(child=SectionSerializer(), max_length=200)


class AssignmentSerializer(serializers.ModelSerializer):
    piece = Permitted(library_of)
    school_class = Permitted(classes_taught_by)

    class Meta:
        model = Assignment
        fields = ["id", "piece", "school_class", "instructions", "created"]


class TakeSerializer(serializers.ModelSerializer):
    assignment = Permitted(lambda user: assignments_of(user, Role.PUPIL))
    recording = serializers.FileField(write_only=True)
    analysis = AnalysisSerializer(read_only=True)

    class Meta:
        model = Take
        fields = ["id", "assignment", "pupil", "recording", "analysis", "created"]
        read_only_fields = ["pupil"]


class TakeResultSerializer(TakeSerializer):
    result = serializers.JSONField(source="analysis.result", read_only=True)

    class Meta(TakeSerializer.Meta):
        fields = [*TakeSerializer.Meta.fields, "result"]


class MomentSerializer(serializers.Serializer):
    time = Seconds()
    pitch = serializers.IntegerField(min_value=21, max_value=108)


class ReviewSerializer(serializers.ModelSerializer):
    take = Permitted(takes_to_review)

    class Meta:
        model = Review
        fields = ["id", "take", "teacher", "mark", "comment", "updated"]
        read_only_fields = ["teacher"]
