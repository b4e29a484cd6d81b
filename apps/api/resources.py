"""What all the API's resources do alike."""

from collections.abc import Callable
from typing import Any, cast

from django.db.models import QuerySet
from django.utils import timezone
from django_filters import NumberFilter
from django_filters.rest_framework import FilterSet
from rest_framework import exceptions, mixins, serializers, viewsets
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request

from apps.accounts.models import User
from apps.progress.periods import Period, period_of
from apps.schools.access import usual_zone
from apps.schools.models import School
from apps.schools.services import saved
from ml.media.decoding import MOST_MINUTES

Gate = Callable[[User], QuerySet]


class Permitted(serializers.PrimaryKeyRelatedField):
    """One of the things that this user may name. Any other id "does not exist"."""

    def __init__(self, *, gate: Gate, **options: Any) -> None:
        self.gate = gate
        options.setdefault("pk_field", serializers.IntegerField())
        super().__init__(**options)

    def get_queryset(self) -> QuerySet:
        return self.gate(self.context["request"].user)


class Seconds(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=MOST_MINUTES * 60, **options)


class PeriodSerializer(serializers.Serializer):
    term = serializers.IntegerField(
        required=False, min_value=1, help_text="By default, the one that is running."
    )


def filters(*, by_id: dict[str, str], **more: Any) -> type[FilterSet]:
    """Ids filter as plain numbers, since a list of choices would tell which exist."""
    return type(
        "Filters", (FilterSet,), {name: NumberFilter(field) for name, field in by_id.items()} | more
    )


class Readable(viewsets.ReadOnlyModelViewSet):
    # Each is a staticmethod from a user to rows: those that they see, and those that they change.
    visible: Any
    changeable: Any

    @property
    def user(self) -> User:
        return cast("User", self.request.user)

    def initial(self, request: Request, *given: Any, **route: Any) -> None:
        super().initial(request, *given, **route)
        if request.method == "GET" and self.user.remembered is None:
            self.user.remembered = {}
        timezone.activate(usual_zone(self.user))

    def get_queryset(self) -> QuerySet:
        if getattr(self, "swagger_fake_view", False):
            return cast("Any", self.serializer_class).Meta.model.objects.none()
        return (
            self.visible(self.user)
            if self.request.method in ("GET", "HEAD", "OPTIONS")
            else self.changeable(self.user)
        )

    def one_of(self, gate: Gate) -> Any:
        return get_object_or_404(gate(self.user), pk=self.kwargs["pk"])

    def given(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        data = self.request.query_params if self.request.method == "GET" else self.request.data
        checked = serializer(data=data, context=self.get_serializer_context())
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def period(self, school: School) -> Period:
        return period_of(school, self.given(PeriodSerializer).get("term"))


class Creatable(mixins.CreateModelMixin, Readable):
    # From the fields to a new thing.
    make: Any

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = self.make(**serializer.validated_data)


class Changeable(mixins.UpdateModelMixin, Readable):
    # From a thing and its new fields to that thing.
    change: Any = staticmethod(saved)
    # Fields that are given once, when it is made.
    fixed: tuple[str, ...] = ("school",)

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        fields = dict(serializer.validated_data)
        for name in set(self.fixed) & set(fields):
            if fields.pop(name) != getattr(serializer.instance, name, None):
                raise exceptions.ValidationError({name: ["This can't be changed."]})
        self.change(serializer.instance, **fields)


class Removable(mixins.DestroyModelMixin, Readable):
    remove: Any = staticmethod(lambda row: row.delete())

    def perform_destroy(self, instance: Any) -> None:
        self.remove(instance)
