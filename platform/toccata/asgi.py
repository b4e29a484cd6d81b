import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "toccata.settings")
pages = get_asgi_application()

# These need Django set up first.
import toccata.celery  # noqa: E402, F401
from apps.live.routing import routes  # noqa: E402

application = routes(pages)
