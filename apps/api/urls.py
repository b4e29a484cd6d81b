from django.urls import path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from apps.api import fingers, operations, people, repertoire, schools, takes, uploads

router = SimpleRouter()
for resource in (
    schools.Schools,
    schools.Terms,
    schools.Classes,
    people.Members,
    people.Enrolments,
    people.Invitations,
    people.Notifications,
    repertoire.Pieces,
    repertoire.Assignments,
    uploads.Uploads,
    takes.Takes,
    takes.Reviews,
    takes.Comments,
    takes.Rulings,
    fingers.Measurements,
    people.Audit,
):
    router.register(name := resource.__name__.lower(), resource, f"api-{name}")

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("metrics/", operations.metrics, name="api-metrics"),
    *router.urls,
]
