from django.urls import path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from apps.api import views

router = SimpleRouter()
router.register("classes", views.Classes, "api-class")
router.register("pieces", views.Pieces, "api-piece")
router.register("assignments", views.Assignments, "api-assignment")
router.register("takes", views.Takes, "api-take")
router.register("reviews", views.Reviews, "api-review")

urlpatterns = [path("schema/", SpectacularAPIView.as_view()), *router.urls]
