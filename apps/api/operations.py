from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST
from rest_framework import exceptions
from rest_framework.decorators import api_view
from rest_framework.request import Request

from apps.operations.metrics import exposition


@extend_schema(responses={(200, "text/plain"): str})
@api_view()
def metrics(request: Request) -> HttpResponse:
    """For Prometheus, with a token of whoever set the server up."""
    if not request.user.is_superuser:
        raise exceptions.PermissionDenied
    return HttpResponse(exposition(), CONTENT_TYPE_LATEST)
