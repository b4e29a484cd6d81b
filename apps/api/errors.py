from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler


def as_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """A service's refusal is a 400."""
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(error.messages)
    return exception_handler(error, context)
