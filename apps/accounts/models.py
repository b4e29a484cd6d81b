from typing import Any

from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    # What they may see, kept for the length of a request that changes nothing.
    remembered: dict[Any, Any] | None = None

    def __str__(self) -> str:
        return self.get_full_name() or self.username
